"""Rules for the verbs that take a table and give a table."""
