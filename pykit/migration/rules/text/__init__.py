"""Rules for strings, printing, dates, paths and pipes."""
