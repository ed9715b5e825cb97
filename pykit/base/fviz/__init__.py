"""factoextra's plots of clusters and principal components, as plotnine plots."""
