"""Rules for distances and clustering: stats, cluster, dbscan, fpc and factoextra."""
