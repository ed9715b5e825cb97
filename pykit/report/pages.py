"""Reports: one HTML file that works offline.

A workflow's template sits beside its code and extends the shared page::

    {% extends "base.html" %}
    {% import "macros.html" as ui %}
    {% block title %}Bicycle flow control{% endblock %}
    {% block subtitle %}{{ source }}, August 2016{% endblock %}
    {% block content %}
      {{ ui.tiles([("Trips", trips | number), ("Paid", share | percent, "of all trips")]) }}
      {% call ui.note("warning") %}Few trips in {{ n }} periods.{% endcall %}
      {% call ui.section("Where trips start") %}
        <p>Prose.</p>
        {{ ui.figure(chart(plotly_figure), "A caption.") }}
        <div class="columns">{{ image(matplotlib_figure) }} {{ table(frame) }}</div>
        {% call ui.details("All periods") %}{{ table(long_frame) }}{% endcall %}
      {% endcall %}
      {{ ui.closing(record) }}
    {% endblock %}

Sections are listed under the title. The blocks `style` and `scripts` take a page's own CSS and
`<script>` elements; pass data to a script with the `tojson` filter. Everything else is escaped.
"""

from __future__ import annotations

import base64
import contextlib
import html
import numbers
import re
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

import pykit
from pykit.core.options import option
from pykit.report.colours import COLOURS
from pykit.report.words import agreement, agreement_of, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FONTS = (
    "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, 'PingFang SC', "
    "'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
MOST_TABLE_ROWS = 1000

_TEMPLATES = Path(__file__).with_name("templates")
_COMPILED_NAME = f"%s.pykit-{pykit.__version__}.jinja-{jinja2.__version__}"
_SECTION = re.compile(r'<h2 id="([^"]*)">(.*?)</h2>')
_GRID = {"gridcolor": "#e8ebef", "zerolinecolor": "#c9ced6", "automargin": True}
_CHART_STYLE = {
    "font": {"family": FONTS, "size": 13, "color": "#1c2430"},
    "colorway": COLOURS,
    "margin": {"l": 50, "r": 20, "t": 40, "b": 45},
    "hoverlabel": {"namelength": -1},
    "xaxis": _GRID,
    "yaxis": _GRID,
}


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiled templates, kept beside Python's own bytecode wherever that can be written."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def render_page(template: Path, **context: Any) -> str:
    """Fill a template. plotly.js is included, once, if the page draws with it."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_Compiled(str(template.with_name("__pycache__")), _COMPILED_NAME),
    )
    environment.filters.update(number=number, percent=percent, counted=counted, setting=_setting)
    environment.globals.update(agreement=agreement, agreement_of=agreement_of)
    environment.globals.update(chart=chart, image=image, table=table, option=option)
    environment.globals.update(fonts=Markup(FONTS), version=pykit.__version__)
    page = environment.get_template(template.name).render(context)
    links = "".join(f'<a href="#{anchor}">{title}</a>' for anchor, title in _SECTION.findall(page))
    page = page.replace("<!--contents-->", links, 1)
    if "<script>Plotly.newPlot(" in page:
        script = resources.files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
        page = page.replace("<!--plotly-->", f"<script>{script}</script>", 1)
    return page


def chart(figure: Mapping[str, Any]) -> Markup:
    """A plotly figure, given as a dictionary, in the page's style.

    Pass users' text through `plain` before it enters the figure.
    """
    layout = {**figure.get("layout", {}), "template": {"layout": _CHART_STYLE}}
    height = layout.pop("height", 420)  # the element's, so that a style sheet can change it
    config = {"displaylogo": False, "responsive": True, "showSendToCloud": False}
    content = htmlsafe_json_dumps({**figure, "layout": layout, "config": config}, default=_array)
    return Markup(
        '<div class="chart" style="height: {}px"></div>'
        "<script>Plotly.newPlot(document.currentScript.previousElementSibling, {})</script>"
    ).format(height, content)


def _array(values: Any) -> Any:
    """A NumPy value for plotly.js, which takes a grid of floats as bytes."""
    values = np.asarray(values)
    if values.ndim < 2 or values.dtype != np.float32:
        return values.tolist()
    content = base64.b64encode(values.astype("<f4").tobytes()).decode()
    return {"dtype": "f4", "bdata": content, "shape": ",".join(map(str, values.shape))}


def image(figure: Figure, alt: str = "") -> Markup:
    """A matplotlib figure as an embedded PNG."""
    from pykit.report.figures import to_png

    return Markup('<img src="data:image/png;base64,{}" alt="{}" width="{}">').format(
        base64.b64encode(to_png(figure)).decode(), alt, round(figure.get_figwidth() * 100)
    )


def table(
    frame: pd.DataFrame,
    *,
    formats: Mapping[Any, str | Callable[[Any], str]] | None = None,
    most_rows: int = MOST_TABLE_ROWS,
) -> Markup:
    """A scrollable table without the index. It says so when it shows only the first rows.

    `formats` maps a column to a format such as "{:.1%}", or to a function.
    """
    head, columns = [], []
    for name, column in frame.head(most_rows).items():
        style = (formats or {}).get(name, number)
        show = style.format if isinstance(style, str) else style
        texts = [
            "" if missing else show(v) for v, missing in zip(column, column.isna(), strict=True)
        ]
        align = Markup(' class="number"') if column.dtype.kind in "iuf" else ""
        head.append(Markup("<th{}>{}</th>").format(align, name))
        columns.append([Markup("<td{}>{}</td>").format(align, text) for text in texts])
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    markup = (
        f'<div class="table" tabindex="0"><table><thead><tr>{"".join(head)}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
    if len(frame) > most_rows:
        markup += f'<p class="muted">The first {most_rows:,} of {len(frame):,} rows.</p>'
    return Markup(markup)


def plain(text: object) -> str:
    """Text that plotly shows as it is, with no tags, mathematics or hover placeholders.

    >>> plain("<b>$x$</b>")
    '&lt;b&gt;&#36;x&#36;&lt;/b&gt;'
    """
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def number(value: Any, decimals: int | None = None) -> str:
    """A value for reading: thousands grouped, and four significant digits unless told.

    >>> number(12792), number(0.123456), number(1636.4), number(2.5, 2)
    ('12,792', '0.1235', '1,636', '2.50')
    """
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    if not isinstance(value, numbers.Real):
        return value if isinstance(value, str) else str(value)
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    return f"{value:,.0f}" if 1000 <= abs(float(value)) < 1e15 else f"{value:.4g}"


def percent(share: float, decimals: int = 1) -> str:
    return f"{share:.{decimals}%}"


def _setting(value: Any) -> str:
    """A setting with enough digits to type it in again."""
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_setting(item)}" for name, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(_setting, value))
    if isinstance(value, bool | np.bool_):
        return number(value)
    if isinstance(value, float):
        return f"{value:.10g}"
    return "not set" if value is None else str(value)
