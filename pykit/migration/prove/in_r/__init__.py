"""The statements that stay in R, and the values that go to them."""
