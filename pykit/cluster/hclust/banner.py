"""The trees of R's cluster package: AGNES, which merges, and DIANA, which divides."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import Space
from pykit.cluster.hclust.banner_native import LINKAGES, divided, nested
from pykit.cluster.hclust.hclust import Tree, space_for_tree
from pykit.cluster.hclust.native import steps_between
from pykit.cluster.row_names import row_index
from pykit.core.arguments import floats, one_of
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_R = RScript("cluster/distance", "cluster/hclust")
_USUAL_BETA = -0.1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BannerTree(Tree):
    """A `Tree` with Kaufman and Rousseeuw's banner and coefficient.

    Attributes
    ----------
    banner : (n - 1,) float
        The height at which each leaf meets the next in `order`: R's `height`.

    Notes
    -----
    `coefficient` is R's ``ac`` or ``dc``. It nears 1 for clear clusters, but also grows with the
    number of rows.
    """

    banner: np.ndarray

    @property
    def coefficient(self) -> float:
        """R's `ac` or `dc`: near 1 if rows join their first cluster far below the tree's top."""
        first = np.minimum(np.append(self.banner, np.inf), np.append(np.inf, self.banner))
        return float(1 - first.mean() / self.banner.max()) if self.banner.any() else np.nan

    @property
    def is_divisive(self) -> bool:
        return self.settings["method"] == "divisive"

    def headline(self) -> str:
        kind = "Divisive" if self.is_divisive else "Agglomerative"
        return f"{super().headline()}\n{kind} coefficient {self.coefficient:.4f}"

    def quantities(self) -> dict[str, Quantity]:
        own = {"banner": Quantity(self.banner), "coefficient": Quantity(self.coefficient)}
        return super().quantities() | own

    def plot_banner(self, *, ax: Axes | None = None) -> Axes:
        """A bar between each two neighbouring leaves, over the heights at which they are one."""
        from pykit.cluster.hclust.dendrogram import draw_banner

        title = self.headline().partition("\n")[2]
        return draw_banner(self.banner, self.order, self.row_names, self.is_divisive, title, ax)


def _counted_from_0(tree: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {**tree, "order": tree["order"] - 1}


def _nested_in_r(space: Space, method: str, terms: np.ndarray) -> dict[str, np.ndarray]:
    return _counted_from_0(_R.call("nested_tree", space=space.for_r(), method=method, terms=terms))


def _divided_in_r(space: Space) -> dict[str, np.ndarray]:
    return _counted_from_0(_R.call("divided_tree", space=space.for_r()))


AGNES = Method("agnes", native_engine(nested), r_engine(_nested_in_r, "cluster"))
DIANA = Method("diana", native_engine(divided), r_engine(_divided_in_r, "cluster"))


@AGNES
def agnes(
    X: Any,
    *,
    method: str = "average",
    metric: str = "euclidean",
    coefficients: Any = None,
    column_weights: Any = None,
    engine: str = "auto",
) -> BannerTree:
    """Merge the two closest clusters until one is left, as R's ``cluster::agnes``.

    It differs from `hclust` in how ties fall and leaves are ordered, and in its flexible methods.
    It takes about n² steps and 4n² bytes, and refuses more than 30,000 rows.

    Parameters
    ----------
    X, metric, column_weights
        As for `hclust`. For R's `stand`, pass ``distance(X, stand=True)``.
    method : str
        "average", "single", "complete", "ward" (`hclust`'s "ward.D2"), "weighted" ("mcquitty"),
        "flexible" or "gaverage".
    coefficients : float or sequence, optional
        R's `par.method`, for the last two: Lance and Williams's (alpha 1, alpha 2, beta[, gamma]).
        One number is alpha for "flexible", and beta for "gaverage", where it is -0.1 by default.
    engine : {"auto", "native", "r"}

    Returns
    -------
    BannerTree

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 5.

    Examples
    --------
    >>> import pykit as pk
    >>> tree = pk.agnes([1, 2, 10, 12, 30])
    >>> tree.cut(2), round(tree.coefficient, 3)
    (array([0, 0, 0, 0, 1]), 0.749)
    """
    terms = _terms(one_of("method", method, LINKAGES), coefficients)
    space = space_for_tree(X, metric, column_weights)
    tree, ran = AGNES.run(engine, space, method, terms)
    record = ran.record(method=method, **space.settings(), coefficients=terms.tolist() or None)
    return BannerTree(**tree, heights=_heights(**tree), index=row_index(X), **record)


@DIANA
def diana(
    X: Any, *, metric: str = "euclidean", column_weights: Any = None, engine: str = "auto"
) -> BannerTree:
    """Split each cluster in two until only rows are left, as R's ``cluster::diana``.

    A cluster's most remote row leaves first, and then each that is nearer to those that left.
    The height of a split is the cluster's diameter. It takes 4n² bytes and about n² steps, or
    more if most splits take off only a few rows, and refuses more than 30,000 rows.

    Parameters
    ----------
    X, metric, column_weights
        As for `hclust`. For R's `stand`, pass ``distance(X, stand=True)``.
    engine : {"auto", "native", "r"}

    Returns
    -------
    BannerTree

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 6.

    Examples
    --------
    >>> import pykit as pk
    >>> tree = pk.diana([1, 2, 10, 12, 30])
    >>> tree.heights, tree.cut(3)
    (array([ 1.,  2., 11., 29.]), array([0, 0, 1, 1, 2]))
    """
    space = space_for_tree(X, metric, column_weights)
    tree, ran = DIANA.run(engine, space)
    record = ran.record(method="divisive", **space.settings())
    return BannerTree(**tree, heights=_heights(**tree), index=row_index(X), **record)


def _heights(merge: np.ndarray, order: np.ndarray, banner: np.ndarray) -> np.ndarray:
    return banner[np.argsort(steps_between(merge, order))]


def _terms(method: str, coefficients: Any) -> np.ndarray:
    """All four of Lance and Williams's coefficients, or none for a method that has its own."""
    if method not in ("flexible", "gaverage"):
        if coefficients is not None:
            raise InputError(f'coefficients need method "flexible" or "gaverage", got "{method}"')
        return np.empty(0)
    if coefficients is None and method == "flexible":
        raise InputError('method "flexible" needs coefficients, such as an alpha of 0.625')
    given = floats("coefficients", np.ravel(_USUAL_BETA if coefficients is None else coefficients))
    if len(given) == 1:
        alpha, beta = (
            (given[0], 1 - 2 * given[0]) if method == "flexible" else (1 - given[0], given[0])
        )
        return np.array([alpha, alpha, beta, 0])
    if len(given) not in (3, 4):
        raise InputError(f"coefficients must be 1, 3 or 4 numbers, got {len(given)}")
    return np.append(given, 0)[:4]
