"""Readers for the folders that release 0.1.0 wrote, whose tests still run."""
