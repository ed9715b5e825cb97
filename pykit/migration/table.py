"""The one table from R's functions and arguments to pykit's. A new function is one entry."""

from pykit.migration.table_clusters import CLUSTER_TWINS

TWINS = {twin.r: twin for twin in (*CLUSTER_TWINS,)}
