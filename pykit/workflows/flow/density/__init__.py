"""Rates of check-outs and check-ins, by cell and period."""
