"""The car-buyer paper: codebook, coding, portraits and model."""
