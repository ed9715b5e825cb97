"""Tests of significance, with the defaults of R."""
