"""Rules for data frames, tables and files."""
