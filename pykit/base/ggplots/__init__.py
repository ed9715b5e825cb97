"""Plots of plotnine that draw what ggplot2 draws."""
