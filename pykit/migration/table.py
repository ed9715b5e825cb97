"""The one table from R's functions and arguments to pykit's. A new function is one entry."""

from pykit.migration.table_clusters import CLUSTER_TWINS
from pykit.migration.table_ks import KS_TWINS
from pykit.migration.table_spatstat import SPATSTAT_TWINS
from pykit.migration.table_survey import SURVEY_TWINS

TWINS = {twin.r: twin for twin in (*SPATSTAT_TWINS, *KS_TWINS, *CLUSTER_TWINS, *SURVEY_TWINS)}
