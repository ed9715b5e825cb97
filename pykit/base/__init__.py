"""R's behaviour on ordinary Python values: what ported scripts import."""
