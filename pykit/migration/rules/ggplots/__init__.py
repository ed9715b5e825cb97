"""ggplot2, as plotnine."""
