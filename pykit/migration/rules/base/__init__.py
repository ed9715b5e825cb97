"""Rules for R's base package."""
