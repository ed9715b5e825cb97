"""The gap statistic: how much tighter the clusters are than those of data with none."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import numeric_matrix
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.hclust.native import LINKAGES
from pykit.cluster.kmeans.kmeans import ALGORITHMS, ITERATIONS_A_RUN
from pykit.cluster.palette import colour
from pykit.cluster.validation.gap_native import Job, gap_table
from pykit.core.arguments import floats, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.random.stream import LARGEST_INTEGER, RandomStream, resolve_seed
from pykit.core.result import Quantity, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RULES = ("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")
_SPACES = {"pca": "scaledPCA", "original": "original"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Gap(Result):
    """The gap statistic for k = 1 to `k_max`.

    Attributes
    ----------
    log_w, expected_log_w : (k_max,) float
        The log of the dispersion within clusters, and its mean over the reference sets.
    gap, se : (k_max,) float
        Their difference, and its standard error.
    """

    log_w: np.ndarray
    expected_log_w: np.ndarray
    gap: np.ndarray
    se: np.ndarray

    def best_k(self, rule: str = "firstSEmax", *, errors: float = 1) -> int:
        """The number of clusters by one of the rules of R's `maxSE`.

        "firstmax" is the first peak of the gap and "globalmax" the highest. "firstSEmax" and
        "globalSEmax" are the least k within so many standard `errors` of those. "Tibs2001SEmax" is
        the least k whose gap is that near to the next one's, or above it.
        """
        return peak_by_rule(self.gap, self.se, rule, errors=errors)

    def headline(self) -> str:
        method, references = self.settings["method"], self.settings["references"]
        return (
            f"Gap statistic of {method} against {references:,} reference sets ({self.engine})\n"
            f"k = {self.best_k()} is the least within a standard error of the first peak"
        )

    def to_frame(self) -> pd.DataFrame:
        columns = {name: quantity.values for name, quantity in self.quantities().items()}
        return pd.DataFrame({"k": np.arange(len(self.gap)) + 1, **columns})

    def quantities(self) -> dict[str, Quantity]:
        names = ("gap", "se", "log_w", "expected_log_w")
        return {name: Quantity(getattr(self, name)) for name in names}

    def plot(self, rule: str = "firstSEmax", *, ax: Axes | None = None) -> Axes:
        """The gap with its standard errors, and a line at the k that `rule` picks."""
        from pykit.report.figures import drawing

        best, ks = self.best_k(rule), np.arange(len(self.gap)) + 1
        with drawing(ax, 6.4, 4.2) as ax:
            ax.errorbar(ks, self.gap, self.se, fmt="o-", capsize=3, color=colour(0))
            ax.axvline(best, color="0.35", linestyle="--", linewidth=1)
            ax.set(title=f"Gap statistic: k = {best}", xlabel="Number of clusters", ylabel="Gap")
            ax.locator_params(axis="x", integer=True)
        return ax


def peak_by_rule(gap: Any, se: Any, rule: str = "firstSEmax", *, errors: float = 1) -> int:
    one_of("rule", rule, RULES)
    gap, reach = np.asarray(gap, float), positive("errors", errors, or_zero=True) * floats("se", se)
    slack = reach[1:] if rule == "Tibs2001SEmax" else 0
    stops = np.append(gap[:-1] >= gap[1:] - slack, True)
    peak = np.argmax(gap if rule.startswith("global") else stops)
    if rule in ("firstSEmax", "globalSEmax"):
        peak = np.argmax(gap >= gap[peak] - reach[peak])
    return int(peak) + 1


def _in_r(job: Job) -> np.ndarray:
    reply = RScript("core/random", "cluster/gap").call(
        "gap_table",
        x=job.values,
        k_max=job.k_max,
        references=job.references,
        power=job.power,
        space=_SPACES[job.space],
        method=job.method,
        options={"nstart": job.nstart, "algorithm": job.algorithm, "iter.max": job.max_iter},
        state=job.stream.for_r(),
    )
    job.stream.state = reply["state"]
    return reply["value"]


def _r_refuses(job: Job) -> str | None:
    return "R cannot call a Python function" if callable(job.method) else None


GAP = Method(
    "gap_statistic", native_engine(gap_table), r_engine(_in_r, "cluster", refuses=_r_refuses)
)


@GAP
def gap_statistic(
    X: Any,
    k_max: int = 10,
    *,
    references: int = 100,
    method: str | Callable[[np.ndarray, int], Any] = "kmeans",
    power: int = 1,
    space: str = "pca",
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
    max_iter: int = ITERATIONS_A_RUN,
    seed: int | RandomStream | None = None,
    engine: str = "auto",
) -> Gap:
    """How much tighter the clusters of `X` are than those of evenly spread rows, for each k.

    This is R's ``cluster::clusGap``: the same seed gives the same table.

    Parameters
    ----------
    X : (n, p) array, DataFrame or Standardised
        Numbers, none missing.
    k_max : int
        The most clusters to try, fewer than the distinct rows.
    references : int
        R's `B`: the number of reference sets, each of n rows drawn evenly from a box around `X`.
    method : str or function
        "kmeans", "pam", "clara", a linkage of `hclust`, or a function of the rows and k that gives
        their labels or a result with `labels`.
    power : int
        Of the distances that are summed. R's default is 1; the paper has 2.
    space : {"pca", "original"}
        Whether the box lies along the principal axes or the columns.
    nstart, algorithm, max_iter
        For k-means. R's `iter.max` is 10 by default.
    seed : int or RandomStream, optional
    engine : {"auto", "native", "r"}

    Returns
    -------
    Gap
        With `gap`, `se`, `best_k()` and `plot()`.

    Notes
    -----
    Each reference set costs k_max - 1 fits and, unless `power` is 2, O(n²p) steps.

    W sums the distances within each cluster over twice its size, and the gap is how far log W lies
    below its mean over the reference sets.

    References
    ----------
    Tibshirani, Walther and Hastie (2001), Estimating the number of clusters in a data set via the
    gap statistic, Journal of the Royal Statistical Society B 63, 411-423.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> X = np.random.default_rng(1).normal(size=(90, 2)) + [[0, 0], [9, 0], [0, 9]] * 30
    >>> pk.gap_statistic(X, 6, nstart=5, seed=1).best_k()
    3
    """
    values, _ = numeric_matrix(X)
    k_max = whole("k_max", k_max, minimum=2)
    if k_max >= (distinct := len(distinct_rows(values))):
        raise InputError(f"k_max must be below the {distinct:,} distinct row(s) of X, got {k_max}")
    name = "a function" if callable(method) else method
    if not callable(method):
        one_of("method", method, ("kmeans", "pam", "clara", *LINKAGES))
    if name != "kmeans" and (nstart, algorithm, max_iter) != (1, ALGORITHMS[0], ITERATIONS_A_RUN):
        raise InputError(f'nstart, algorithm and max_iter need method "kmeans", got {name}')
    settings: dict[str, Any] = {
        "k_max": k_max,
        "references": whole("references", references, minimum=2),
        "power": whole("power", power),
        "space": one_of("space", space, tuple(_SPACES)),
        "nstart": whole("nstart", nstart),
        "algorithm": one_of("algorithm", algorithm, ALGORITHMS).replace("Forgy", "Lloyd"),
        "max_iter": whole("max_iter", max_iter, maximum=LARGEST_INTEGER - 1),
    }
    stream, recorded = resolve_seed(seed)
    table, ran = GAP.run(engine, Job(values=values, method=method, stream=stream, **settings))
    columns = zip(("log_w", "expected_log_w", "gap", "se"), table.T.copy(), strict=True)
    return Gap(**dict(columns), **ran.record(**settings, method=name, seed=recorded))
