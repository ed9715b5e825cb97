"""The tables, findings and page of a run."""
