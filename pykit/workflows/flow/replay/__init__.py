"""The recorded trips played again, to test the prices and the trucks."""
