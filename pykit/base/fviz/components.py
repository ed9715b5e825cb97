"""What principal components say of rows and of columns, in tables and in plots."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pykit.base.clusters.rows import row_labels
from pykit.base.fviz.scatter import marks, names, numbered, painted
from pykit.base.ggplots.plot import ggplot
from pykit.base.models.multivariate.components import Components
from pykit.base.styles.colors import colors
from pykit.base.values import flat
from pykit.base.vectors.factors import as_factor

_ORIGIN: dict[str, Any] = {"linetype": "dashed", "size": 0.4}
# A biplot's arrows span this share of what its points do.
_REACH = 0.7


def _by_dimension(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis([f"Dim.{at + 1}" for at in range(table.shape[1])], axis=1)


def pca_variables(fit: Components) -> dict[str, pd.DataFrame]:
    """Each column's place on each component, its square, and its percentage of that component."""
    places = _by_dimension(fit.rotation * np.asarray(fit.sdev)[: fit.rotation.shape[1]])
    squares = places**2
    return {
        "coord": places,
        "cor": places,
        "cos2": squares,
        "contrib": 100 * squares / squares.sum(),
    }


def pca_individuals(fit: Components) -> dict[str, pd.DataFrame]:
    """Each row's score, the share of its length that this shows, and its part in the component."""
    squares = (places := _by_dimension(fit.scores)) ** 2
    parts = 100 * squares / (len(places) * np.asarray(fit.sdev)[: places.shape[1]] ** 2)
    return {"coord": places, "cos2": squares.div(squares.sum(axis=1), axis=0), "contrib": parts}


def _measures(fit: Components, of: str, axes: Any) -> pd.DataFrame:
    """A row for each of the "var" or "ind", with its cos2 and contribution over these `axes`."""
    found, at = (pca_variables if of == "var" else pca_individuals)(fit), flat(axes).astype(int) - 1
    places, variances = found["coord"].to_numpy()[:, at], np.asarray(fit.sdev)[at] ** 2
    return pd.DataFrame(
        {
            "name": row_labels(found["coord"].index, len(places)),
            "x": places[:, 0],
            "y": places[:, -1],
            "cos2": found["cos2"].to_numpy()[:, at].sum(axis=1),
            "contrib": found["contrib"].to_numpy()[:, at] @ variances / variances.sum(),
        }
    )


def _coloured(rows: pd.DataFrame, color: Any) -> tuple[pd.DataFrame, str | None]:
    """`rows` with the column that `color` stands for, and its name; None for a plain colour."""
    if isinstance(color, str):
        return rows, color if color in ("cos2", "contrib", "x", "y") else None
    is_number = getattr(values := flat(color), "dtype", None) in (float, int)
    return rows.assign(Groups=values if is_number else flat(as_factor(color))), "Groups"


def _origin() -> list[Any]:
    return [p9.geom_hline(yintercept=0, **_ORIGIN), p9.geom_vline(xintercept=0, **_ORIGIN)]


def _arrows(rows: pd.DataFrame, color: Any, *, labels: bool = True) -> list[Any]:
    rows, grouped = _coloured(rows, color)
    mapped, fixed = ({"color": grouped}, {}) if grouped else ({}, {"color": colors(color)})
    rays = rows.assign(xend=rows["x"], yend=rows["y"], x=0.0, y=0.0)
    mapping, head = p9.aes(xend="xend", yend="yend", **mapped), p9.arrow(length=0.08)
    return [names(rows, mapped, fixed)] * labels + [
        p9.geom_segment(mapping, rays, arrow=head, **fixed)
    ]


def _framed(fit: Components, axes: Any, layers: list[Any], title: str, gradient: Any) -> ggplot:
    shares = fit.eigenvalues["variance.percent"]
    x, y = (f"Dim{axis} ({shares.iloc[axis - 1]:.1f}%)" for axis in map(int, axes))
    plot = (
        ggplot(pd.DataFrame({"x": [], "y": []}), p9.aes("x", "y"))
        + layers
        + _origin()
        + p9.labs(title=title, x=x, y=y)
    )
    if gradient is not None:
        plot = plot + p9.scale_color_gradientn(colors=list(colors(gradient)))
    return plot + p9.theme_minimal()


def _individuals(rows: pd.DataFrame, color: Any, **looks: Any) -> list[Any]:
    rows, grouped = _coloured(rows, color)
    looks.setdefault("centres", True)
    return marks(rows, grouped=grouped, color=color, **looks)


def fviz_pca_ind(
    fit: Components,
    *,
    axes: Any = (1, 2),
    color: Any = "black",
    palette: Any = None,
    gradient: Any = None,
    title: str = "Individuals - PCA",
    **looks: Any,
) -> ggplot:
    """The rows' scores. `color` is a colour, "cos2", "contrib", or a value for each row.

    `looks` are `points`, `labels`, `shapes`, `outline`, `level`, `centres` and `point_size`.
    """
    layers = _individuals(_measures(fit, "ind", axes), color, **looks)
    return painted(_framed(fit, axes, layers, title, gradient), palette)


def fviz_pca_var(
    fit: Components,
    *,
    axes: Any = (1, 2),
    color: Any = "black",
    labels: bool = True,
    gradient: Any = None,
    title: str = "Variables - PCA",
) -> ggplot:
    """An arrow for each column, within the unit circle if the data were scaled."""
    layers = _arrows(_measures(fit, "var", axes), color, labels=labels)
    variances = pca_variables(fit)["cos2"].sum(axis=1)
    if fit.scale is not False or np.allclose(variances, 1, rtol=1e-9, atol=0):
        angles = np.outer(
            [1, -1], np.linspace(-np.pi, np.pi, 50)
        ).ravel()  # there and back, as in R
        rim = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)})
        layers += [p9.geom_path(data=rim, color="silver"), p9.coord_fixed()]
    return _framed(fit, axes, layers, title, gradient)


def fviz_pca_biplot(
    fit: Components,
    *,
    axes: Any = (1, 2),
    color: Any = "black",
    arrow_color: Any = "steelblue",
    arrow_labels: bool = True,
    palette: Any = None,
    gradient: Any = None,
    title: str = "PCA - Biplot",
    **looks: Any,
) -> ggplot:
    """`fviz_pca_ind`, with the arrows of `fviz_pca_var` stretched to fit."""
    rows, columns = (_measures(fit, of, axes) for of in ("ind", "var"))
    stretch = _REACH * min(np.ptp(rows[axis]) / np.ptp(columns[axis]) for axis in "xy")
    columns[["x", "y"]] *= stretch
    layers = [*_individuals(rows, color, **looks), *_origin()]
    layers += _arrows(columns, arrow_color, labels=arrow_labels)
    return painted(_framed(fit, axes, layers, title, gradient), palette)


def fviz_eig(
    fit: Components,
    *,
    eigenvalues: bool = False,
    bars: bool = True,
    line: bool = True,
    labels: bool = False,
    most: int = 10,
    color: Any = "steelblue",
    title: str = "Scree plot",
) -> ggplot:
    """Each component's percentage of the variance, or its eigenvalue."""
    values = fit.eigenvalues["eigenvalue" if eigenvalues else "variance.percent"].to_numpy()
    values = values[: int(most)]
    text = [f"{round(value, 1):.15g}{'' if eigenvalues else '%'}" for value in values]
    steps = pd.DataFrame({"k": numbered(len(values)), "y": values, "text": text})
    layers: list[Any] = [p9.geom_col(fill=colors(color))] * bars
    layers += [p9.geom_line(p9.aes(group=1)), p9.geom_point()] * line
    layers += [p9.geom_text(p9.aes(label="text"), va="bottom", ha="left")] * labels
    caption = "Eigenvalue" if eigenvalues else "Percentage of explained variances"
    plot = ggplot(steps, p9.aes("k", "y")) + layers + p9.theme_minimal()
    return plot + p9.labs(title=title, x="Dimensions", y=caption)


def fviz_contrib(
    fit: Components,
    of: str,
    *,
    axes: Any = 1,
    measure: str = "contrib",
    top: float = np.inf,
    color: Any = "steelblue",
) -> ggplot:
    """The largest contributions of the "var" or "ind" to these `axes`, or their "cos2"."""
    every = _measures(fit, of, axes).sort_values(measure, ascending=False, kind="stable")
    bars = every.head(int(min(top, len(every))))
    bars = bars.assign(name=pd.Categorical(bars["name"], bars["name"]))
    plot = ggplot(bars, p9.aes("name", measure)) + p9.geom_col(fill=colors(color), width=0.7)
    if measure == "contrib":
        plot = plot + p9.geom_hline(yintercept=100 / len(every), linetype="dashed", color="red")
    what = "Contribution" if measure == "contrib" else "Cos2"
    whose = "variables" if of == "var" else "individuals"
    title = f"{what} of {whose} to Dim-{'-'.join(map(str, flat(axes).astype(int)))}"
    turned = p9.theme_minimal() + p9.theme(axis_text_x=p9.element_text(angle=45, ha="right"))
    return plot + p9.labs(title=title, x="", y=what) + turned
