"""A log-linear Poisson model of intensity, as spatstat's ``ppm``."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.random.stream import resolve_seed
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.marks import types_of
from pykit.spatial.geometry.patterns import superimpose
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.models.covariates import MARKS, as_terms, check_design, columns_of, require_room
from pykit.spatial.models.quadrature import Quadrature, quadrature, usual_tiles
from pykit.spatial.simulation.patterns import Seed, poisson_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TILES = 3000
_STOP = 1e-8  # glm's, on the relative change in deviance
# statsmodels takes over once a step moves no log by more than `_NEARLY`.
_NEARLY, _MOST_STEPS, _LARGEST_LOG = 0.1, 50, 300
Z_95 = 1.959963984540054


def _start(design: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray | None:
    """Along glm's path from its start, so that both stop at one step. `count` rows are data."""
    logs = np.full(len(design), np.log(0.1))
    logs[:count] = -np.log(weights[:count])
    for _ in range(_MOST_STEPS):
        expected = weights * np.exp(logs)
        working = expected * (logs - 1)
        working[:count] += 1
        beta = np.linalg.lstsq(_information(design, expected), working @ design, None)[0]
        before, logs = logs, design @ beta
        if not logs.max() < _LARGEST_LOG:
            return None
        if np.abs(logs - before).max() <= _NEARLY:
            break
    return beta


def _maximise(design: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    from statsmodels.genmod.families import Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    if (start := _start(design, weights, count)) is not None:
        response = (np.arange(len(design)) < count) / weights
        model = GLM(response, design, Poisson(), var_weights=weights, hasconst=True)
        fit = model.fit(start, scale=1.0, rtol=_STOP, atol=_STOP / 10, wls_method="qr")
        if fit.converged:
            return fit.params
    raise InputError("the fit did not converge: a covariate may set the points wholly apart")


def _information(design: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.array([(column * expected) @ design for column in design.T])


def _natively(points: Points, scheme: Quadrature, design: np.ndarray) -> dict[str, Any]:
    if design.shape[1] > 1:
        beta = _maximise(design, scheme.weights, scheme.count)
    else:
        beta = np.log([scheme.count / scheme.weights.sum()])
    logs = design @ beta
    expected = scheme.weights * np.exp(logs)
    return {
        "coefficients": beta,
        "covariance": np.linalg.inv(_information(design, expected)),
        "log_likelihood": logs[: scheme.count].sum() - expected.sum(),
    }


def _in_r(points: Points, scheme: Quadrature, design: np.ndarray) -> dict[str, Any]:
    dummies = {"x": scheme.x[scheme.count :], "y": scheme.y[scheme.count :]}
    arguments = {"pattern": points.for_r(), "dummies": dummies, "weights": scheme.weights}
    return RScript("spatial/patterns", "spatial/poisson").call(
        "poisson_fit", **arguments, design=design
    )


POISSON_MODEL = Method(
    "poisson_model",
    r_engine(_in_r, "spatstat", steps=lambda *job: 2000 * job[-1].size),
    native_engine(_natively),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PoissonModel(Result):
    """A fitted model: the log of the intensity is linear in the covariates.

    Attributes
    ----------
    coefficients, std_errors : Series
    covariance : DataFrame
    log_likelihood, aic : float
    """

    coefficients: pd.Series
    covariance: pd.DataFrame
    log_likelihood: float
    points: Points
    covariates: Mapping[str, Any]
    types: pd.Index | None = None

    @property
    def std_errors(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self.covariance)), self.coefficients.index)

    @property
    def aic(self) -> float:
        return 2 * len(self.coefficients) - 2 * self.log_likelihood

    def at(self, x: Any, y: Any, kind: Any = None) -> np.ndarray:
        """The fitted intensity at any locations: of all points, or of one `kind` of mark."""
        x, y = (np.asarray(axis, float).ravel() for axis in np.broadcast_arrays(x, y))
        if kind is None and self.types is not None:
            return np.sum([self.at(x, y, each) for each in self.types], axis=0)
        types = None
        if kind is not None:
            if self.types is None or kind not in self.types:
                raise InputError(f"the model has no type {kind!r}")
            types = pd.Categorical.from_codes(np.full(len(x), self.types.get_loc(kind)), self.types)
        logs = np.full(len(x), self.coefficients.iloc[0])
        for name, column in columns_of(self.covariates, x, y, types).items():
            logs += self.coefficients[name] * column
        return np.exp(logs)

    def predict(self, kind: Any = None, *, cell: Any = None, shape: Any = None) -> Surface:
        """That on a grid, given as for `kde`."""
        window = self.points.window
        grid = window.grid(cell, shape)
        values, mask = np.full(grid.shape, np.nan), window.raster(grid)
        x, y = grid.centres()
        values[mask] = self.at(x[mask.ravel()], y[mask.ravel()], kind)
        record: dict[str, Any] = {"engine": self.engine, "versions": self.versions}
        place = self.points.place()
        return Surface(**record, **place, settings=grid.settings(), values=values, grid=grid)

    def simulate(self, *, seed: Seed = None) -> Points:
        """A pattern from the fitted model. As `envelope`'s `null`, this checks the model.

        In a rectangle and without types, a seed gives the pattern of R's ``simulate``. In a
        polygon R draws in pixels, which overhang it: that is ``poisson_points(fit.predict())``.
        """
        if self.types is None and self.points.window.is_rectangle and self.covariates:
            return poisson_points(self.predict(), seed=seed, engine="native")
        draw = partial(
            poisson_points, window=self.points, seed=resolve_seed(seed)[0], engine="native"
        )
        if self.types is None:
            return draw(self.at if self.covariates else len(self.points) / self.points.window.area)
        parts = [draw(partial(self.at, kind=kind)) for kind in self.types]
        codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return superimpose(*parts).with_marks(pd.Categorical.from_codes(codes, self.types))

    def anova(self, *larger: PoissonModel) -> pd.DataFrame:
        """Likelihood-ratio tests of models that each add covariates to the one before."""
        from scipy.special import chdtrc

        models = [self, *larger]
        for small, large in itertools.pairwise(models):
            same = np.array_equal(small.points.x, large.points.x)
            same = same and small.settings["tiles"] == large.settings["tiles"]
            same = same and (small.types is None) == (large.types is None)
            if not (same and small.covariates.keys() < large.covariates.keys()):
                raise InputError(
                    "each model must be of the same points, types and tiles as the one before, "
                    "with all of its covariates and more"
                )
        table = pd.DataFrame({"parameters": [len(model.coefficients) for model in models]})
        table["df"] = table["parameters"].diff()
        table["deviance"] = 2 * pd.Series([model._by_quadrature() for model in models]).diff()
        return table.assign(p_value=chdtrc(table["df"], table["deviance"]))

    def _by_quadrature(self) -> float:
        """The log-likelihood; for a flat intensity too, so that the integral's error cancels."""
        if not _is_flat(self.covariates):
            return self.log_likelihood
        area = quadrature(self.points, self.settings["tiles"]).weights.sum()
        return self.log_likelihood + len(self.points) * np.log(self.points.window.area / area)

    def quantities(self) -> dict[str, Quantity]:
        names = ("coefficients", "std_errors", "log_likelihood")
        return {name: Quantity(np.asarray(getattr(self, name))) for name in names}

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if "std_errors" not in theirs or np.size(theirs["std_errors"].values) != len(
            self.coefficients
        ):
            return None
        scheme, _, design = _design(self.points, self.covariates, self.settings["tiles"])
        weighted = design.T * np.sqrt(
            scheme.weights * np.exp(design @ self.coefficients.to_numpy())
        )
        lengths = np.linalg.norm(weighted, axis=1)
        root = np.linalg.qr(weighted.T / lengths, "r")
        exact = np.linalg.norm(np.linalg.inv(root), axis=1) / lengths
        native, r = (
            float(np.abs(np.asarray(errors) / exact - 1).max())
            for errors in (self.std_errors, theirs["std_errors"].values)
        )
        # What summing the information and inverting it can lose, with the covariates not centred.
        rounding = float(np.finfo(float).eps * np.sqrt(len(design)) * np.linalg.cond(root) ** 2)
        if not (native <= DEFAULT_TOLERANCE and r <= rounding):
            return None
        evidence = {
            "native against QR": native,
            "R against QR": r,
            "R's rounding, at most": rounding,
        }
        reason = "ppm's standard errors lose digits when covariates are nearly collinear"
        return Excuse("known-defect", reason, evidence, covers=("std_errors",))

    def headline(self) -> str:
        return (
            f"Poisson model of {len(self.points):,} points: log-likelihood "
            f"{self.log_likelihood:.7g}, AIC {self.aic:.7g} (engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """Each term with its 95% interval and Wald test, which take the points as independent."""
        from scipy.special import ndtr

        estimate, error = self.coefficients, self.std_errors
        table = pd.DataFrame({"estimate": estimate, "std_error": error})
        table["lower"], table["upper"] = estimate - Z_95 * error, estimate + Z_95 * error
        table["z"] = estimate / error
        table["p_value"] = 2 * ndtr(-table["z"].abs())
        return table.reset_index(names="term")

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the fitted intensity under the points."""
        from pykit.spatial.geometry.figures import dots

        axes = self.predict().plot(ax=ax, title="Fitted intensity", engine="native")
        dots(axes, self.points.x, self.points.y, 4 * len(self.points), color="black")
        return axes


@POISSON_MODEL
def poisson_model(
    points: Points, covariates: Any = (), *, tiles: int | None = None, engine: str = "auto"
) -> PoissonModel:
    """Fit an intensity whose logarithm is linear in some covariates, by maximum likelihood.

    Parameters
    ----------
    points : Points
    covariates : dict, optional
        By name: surfaces, such as ``elevation`` or ``elevation**2``, functions of arrays x and y,
        or "x" or "y" for a coordinate. Factors are districts, as for `district_test`; a function
        that gives a Categorical; and "marks", which gives each type of point an intensity. A
        tuple is an interaction. A list may hold just names: ``["marks", "x", "marks:x"]``.
    tiles : int, optional
        The likelihood's integral takes this many tiles along each side: R's ``nd``.
    engine : {"auto", "r", "native"}

    Notes
    -----
    The integral is Berman and Turner's quadrature, with spatstat's dummy points. A covariate must
    have a value all over the window.

    References
    ----------
    Berman and Turner (1992), Applied Statistics 41.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> points = pk.poisson_points(lambda x, y: np.exp(6 + 2 * x), seed=1)
    >>> pk.poisson_model(points, ["x"]).coefficients.round().tolist()
    [6.0, 2.0]
    """
    points = unweighted(as_points(points), "poisson_model", at_least=1)
    refuse_degrees(points)
    covariates = as_terms(covariates, points)
    tiles = usual_tiles(points) if tiles is None else whole("tiles", tiles, maximum=MAX_TILES)
    scheme, terms, design = _design(points, covariates, tiles)
    # Centred and scaled, so that projected coordinates and their squares stay apart.
    scaling = np.diag(1 / np.append(1, design[:, 1:].std(axis=0)))
    scaling[0, 1:] = -design[:, 1:].mean(axis=0) * scaling.diagonal()[1:]
    design = (scaling.T @ design.T).T
    fit, ran = POISSON_MODEL.run(engine, points, scheme, design)
    return PoissonModel(
        **ran.record(tiles=tiles, covariates=list(covariates)),
        coefficients=pd.Series(scaling @ fit["coefficients"], terms),
        covariance=pd.DataFrame(scaling @ fit["covariance"] @ scaling.T, terms, terms),
        log_likelihood=np.asarray(fit["log_likelihood"]).item(),
        points=points,
        covariates=covariates,
        types=None if scheme.types is None else scheme.types.categories,
    )


def _design(
    points: Points, covariates: Mapping[str, Any], tiles: int
) -> tuple[Quadrature, pd.Index, np.ndarray]:
    """The quadrature, the coefficients' names, and a column for each over the quadrature."""
    scheme = quadrature(points, tiles)
    if _is_flat(covariates):  # the integral is then known exactly
        scheme = replace(scheme, weights=scheme.weights * points.window.area / scheme.weights.sum())
    if any(isinstance(z, str) and z == MARKS for term in covariates.values() for z in term):
        if (
            not isinstance(points.marks, pd.Categorical)
            and np.asarray(points.marks).dtype.kind == "f"
        ):
            raise InputError("the marks must be types, not measurements; make them a Categorical")
        if points.marks is not None and np.any(pd.isna(points.marks)):
            raise InputError("some points have no type; give them one, or leave them out")
        types = types_of(points.marks, "poisson_model")
        require_room(len(scheme.x) * len(types.categories), len(types.categories))
        scheme = scheme.for_each_of(types)
    columns = columns_of(covariates, scheme.x, scheme.y, scheme.types, scheme.count)
    check_design(columns, scheme.count)
    design = np.array([np.ones(len(scheme.x)), *columns.values()]).T
    return scheme, pd.Index(["(Intercept)", *columns]), design


def _is_flat(terms: Mapping[str, Any]) -> bool:
    return all(isinstance(z, str) and z == MARKS for term in terms.values() for z in term)
