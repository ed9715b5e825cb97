"""Making, joining, grouping and describing data frames as R does."""
