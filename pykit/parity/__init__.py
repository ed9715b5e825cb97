"""The one judge: Python's answer against R's, for a value, a method or a script."""
