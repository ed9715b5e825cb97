"""spatstat's, ks's and classInt's conventions on pykit's patterns, surfaces and curves."""
