"""ggcorrplot, and ggfortify's plot of principal components."""

from __future__ import annotations

from pykit.migration.rules.ggplots.arguments import aesthetic, converted, gg, p9
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.scope import value

_LOOKS = "ggtheme legend.title show.legend outline.color outline.col lab_col lab_size "
_LOOKS += "tl.cex tl.col tl.srt"


@gg("ggcorrplot::ggcorrplot", formals="corr method type", passing_over=_LOOKS)
def ggcorrplot(passed: Passed) -> Code | None:
    if not kinds.is_frame(correlations := passed.need("corr")):
        return None
    names = {"show.diag": "diagonal", "hc.order": "clustered", "lab": "labels"}
    names |= {name: name for name in ("method", "type", "digits")}
    options = {ours: passed.take(theirs) for theirs, ours in names.items()}
    colors = converted("colors", passed.need("colors")) if "colors" in passed else None
    plot = base.ggcorrplot(correlations, **options, colors=colors)
    return plot + p9.labs(title=passed.text("title")) if "title" in passed else plot


@gg(
    "ggplot2::autoplot",
    formals="object data",
    passing_over="size alpha loadings.colour loadings.label.size loadings.label.colour",
)
def autoplot(passed: Passed) -> Code | None:
    components, data = passed.need("object"), passed.take("data")
    if not is_a(components, "Components"):
        return None
    columns = [literal(passed.need(n)) for n in list(passed.named) if aesthetic(n) == "color"]
    if columns and (not kinds.is_frame(data) or columns[0] not in value(data)):
        return None
    arrows = {"loadings": passed.take("loadings"), "loading_labels": passed.take("loadings.label")}
    return base.plot_components(components, *(data[name] for name in columns), **arrows)  # type: ignore[index]
