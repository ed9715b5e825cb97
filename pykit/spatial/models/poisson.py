"""A log-linear Poisson model of intensity, as spatstat's ``ppm``."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.models.quadrature import Quadrature, quadrature, usual_tiles
from pykit.spatial.simulation.patterns import Seed, poisson_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TILES = 3000
_COORDINATES = {"x": lambda x, y: x, "y": lambda x, y: y}
_STOP = 1e-8  # glm's, on the relative change in deviance
Z_95 = 1.959963984540054


def _design(covariates: Mapping[str, Any], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), *(_values(z, x, y) for z in covariates.values())])


def _values(covariate: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Midway between two pixels, ``ppm`` takes the even one, counting from 0."""
    if isinstance(covariate, Surface):
        grid, on = covariate.grid, covariate.grid.cell_of(x, y) >= 0
        x, y = (
            np.where(
                on,
                centres[np.rint((at - centres[0]) / step).clip(0, len(centres) - 1).astype(int)],
                at,
            )
            for at, centres, step in ((x, grid.x, grid.dx), (y, grid.y, grid.dy))
        )
    return values_near(covariate, x, y)


def _natively(points: Points, tiles: int, scheme: Quadrature, design: np.ndarray) -> dict[str, Any]:
    from statsmodels.genmod.families import Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    response = (np.arange(len(design)) < scheme.count) / scheme.weights
    # Centred and scaled, so that projected coordinates and their squares stay apart.
    scaling = np.diag(1 / np.append(1, design[:, 1:].std(axis=0)))
    scaling[0, 1:] = -design[:, 1:].mean(axis=0) * scaling.diagonal()[1:]
    standard, beta = design @ scaling, np.zeros(design.shape[1])
    beta[0] = np.log(scheme.count / scheme.weights.sum())
    if len(beta) > 1:
        family = Poisson()
        family.starting_mu = lambda y: y + 0.1 * (y == 0)  # R's, so that both stop at one step
        model = GLM(response, standard, family, var_weights=scheme.weights, hasconst=True)
        fit = model.fit(scale=1.0, rtol=_STOP, atol=_STOP / 10, wls_method="qr")
        if not fit.converged:
            raise InputError(
                "the fit did not converge: a covariate may set the points wholly apart"
            )
        beta = fit.params
    logs = standard @ beta
    expected = scheme.weights * np.exp(logs)
    covariance = np.linalg.inv((standard.T * expected) @ standard)
    return {
        "coefficients": scaling @ beta,
        "covariance": scaling @ covariance @ scaling.T,
        "log_likelihood": logs[: scheme.count].sum() - expected.sum(),
    }


def _in_r(points: Points, tiles: int, scheme: Quadrature, design: np.ndarray) -> dict[str, Any]:
    dummies = {"x": scheme.x[scheme.count :], "y": scheme.y[scheme.count :]}
    arguments = {"pattern": points.for_r(), "dummies": dummies, "weights": scheme.weights}
    return RScript("patterns", "poisson").call("poisson_fit", **arguments, design=design)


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

    @property
    def std_errors(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self.covariance)), self.coefficients.index)

    @property
    def aic(self) -> float:
        return 2 * len(self.coefficients) - 2 * self.log_likelihood

    def at(self, x: Any, y: Any) -> np.ndarray:
        """The fitted intensity at any locations."""
        x, y = (np.asarray(axis, float).ravel() for axis in np.broadcast_arrays(x, y))
        return np.exp(_design(self.covariates, x, y) @ self.coefficients.to_numpy())

    def predict(self, *, cell: Any = None, shape: Any = None) -> Surface:
        """The fitted intensity on a grid, given as for `kde`."""
        window = self.points.window
        grid: Grid = window.grid(cell, shape)
        values, mask = np.full(grid.shape, np.nan), window.raster(grid)
        values[mask] = self.at(*(axis[mask.ravel()] for axis in grid.centres()))
        record = {"engine": self.engine, "versions": self.versions, "settings": grid.settings()}
        return Surface(**record, **self.points.place(), values=values, grid=grid)  # type: ignore[arg-type]

    def simulate(self, *, seed: Seed = None) -> Points:
        """A pattern from the fitted model. As `envelope`'s `null`, this checks the model."""
        return poisson_points(self.at, self.points, seed=seed)

    def anova(self, *larger: PoissonModel) -> pd.DataFrame:
        """Likelihood-ratio tests of models that each add covariates to the one before."""
        from scipy.special import chdtrc

        models = [self, *larger]
        for small, large in itertools.pairwise(models):
            same = np.array_equal(small.points.x, large.points.x)
            same = same and small.settings["tiles"] == large.settings["tiles"]
            if not (same and small.covariates.keys() < large.covariates.keys()):
                raise InputError(
                    "each model must be of the same points and tiles as the one before, with all "
                    "of its covariates and more"
                )
        table = pd.DataFrame({"parameters": [len(model.coefficients) for model in models]})
        table["df"] = table["parameters"].diff()
        table["deviance"] = 2 * pd.Series([model._by_quadrature() for model in models]).diff()
        return table.assign(p_value=chdtrc(table["df"], table["deviance"]))

    def _by_quadrature(self) -> float:
        """The log-likelihood; with no covariates too, so that the integral's error cancels."""
        if self.covariates:
            return self.log_likelihood
        area = quadrature(self.points, self.settings["tiles"]).weights.sum()
        return self.log_likelihood + len(self.points) * np.log(self.points.window.area / area)

    def quantities(self) -> dict[str, Quantity]:
        names = ("coefficients", "std_errors", "log_likelihood")
        return {name: Quantity(np.asarray(getattr(self, name))) for name in names}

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
        or "x" or "y" for a coordinate. A list may name just those two.
    tiles : int, optional
        The likelihood's integral takes this many tiles along each side: R's ``nd``.
    engine : {"auto", "r", "native"}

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
    given = covariates if isinstance(covariates, Mapping) else {name: name for name in covariates}
    covariates = {name: _covariate(name, z, points) for name, z in given.items()}
    tiles = usual_tiles(points) if tiles is None else whole("tiles", tiles, maximum=MAX_TILES)
    scheme = quadrature(points, tiles)
    if not covariates:  # the integral is then known exactly
        scheme = replace(scheme, weights=scheme.weights * points.window.area / scheme.weights.sum())
    design = _design(covariates, scheme.x, scheme.y)
    _check(design, list(covariates))
    fit, ran = POISSON_MODEL.run(engine, points, tiles, scheme, design)
    terms = pd.Index(["(Intercept)", *covariates])
    return PoissonModel(
        **ran.record(tiles=tiles, covariates=list(covariates)),
        coefficients=pd.Series(fit["coefficients"], terms),
        covariance=pd.DataFrame(fit["covariance"], terms, terms),
        log_likelihood=np.asarray(fit["log_likelihood"]).item(),
        points=points,
        covariates=covariates,
    )


def _covariate(name: Any, source: Any, points: Points) -> Any:
    source = _COORDINATES.get(source, source) if isinstance(source, str) else source
    if not (isinstance(source, Surface) or callable(source)):
        raise InputError(f'covariate {name} must be a Surface, a function of x and y, "x" or "y"')
    if isinstance(source, Surface) and source.crs is not None and source.crs != points.crs:
        raise InputError(f"covariate {name} is in another CRS than the points")
    return source


def _check(design: np.ndarray, names: list[str]) -> None:
    for name, column in zip(names, design.T[1:], strict=True):
        if not np.isfinite(column).all():
            share = 1 - np.isfinite(column).mean()
            raise InputError(f"covariate {name} has no value in {share:.2%} of the window's places")
        if not np.ptp(column):
            raise InputError(f"covariate {name} is the same everywhere")
    if len(names) > 1 and np.linalg.eigvalsh(np.corrcoef(design.T[1:]))[0] < 1e-14:
        raise InputError(f"one of the covariates {', '.join(names)} follows from the others")
