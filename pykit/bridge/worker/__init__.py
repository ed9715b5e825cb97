"""The process in which R runs, and the calls to it."""
