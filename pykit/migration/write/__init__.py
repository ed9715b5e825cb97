"""The files of a ported folder."""
