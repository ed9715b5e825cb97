"""Installing the reference engines, and asking what is installed."""
