from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pykit.cli import options

if TYPE_CHECKING:
    import pandas as pd

    from pykit.workflows.segment.result import Segmentation

SHARED_FILES = ("segments.csv", "cleaning.csv", "rejected.csv", "summary.json", "report.html")

Weight = Annotated[str | None, Option(help="The survey's weights.", metavar="COLUMN")]
Strata = Annotated[str | None, Option(help="The sample's strata.", metavar="COLUMN")]
Psu = Annotated[str | None, Option(help="The sample's first-stage clusters.", metavar="COLUMN")]
Id = Annotated[str | None, Option(help="Written beside each row's segment.", metavar="COLUMN")]


def command(
    survey: Annotated[Path, Argument(help="A row for each respondent.", metavar="SURVEY")],
    out: options.Out,
    k: Annotated[str, Option(help="Numbers of segments to try: 4, 2-8 or 3,5.")] = "2-8",
    spec: Annotated[
        Path | None, Option(help="A spec.toml. By default it is inferred.", metavar="FILE")
    ] = None,
    weight: Weight = None,
    strata: Strata = None,
    psu: Psu = None,
    id: Id = None,
    coding: Annotated[
        str, Option(help="balanced gives each variable the same say; paper scales nothing.")
    ] = "balanced",
    method: Annotated[str, Option(help="kmeans, kmedoids, hclust, dbscan or lca.")] = "kmeans",
    compare: Annotated[
        bool, Option("--compare", help="Also run the other methods, side by side.")
    ] = False,
    layered: Annotated[
        bool, Option("--layered", help="Segment by tier 1, then divide each by the other tiers.")
    ] = False,
    layer_k: Annotated[str, Option(help="Numbers of parts to try within a segment.")] = "2-4",
    short_form: Annotated[
        int | None, Option(help="Questions in the short form; 0 for none. By default it is chosen.")
    ] = None,
    seed: Annotated[int, Option(help="As for R's set.seed.")] = 1,
    engine: Annotated[
        str, Option(help="auto, native, r or sklearn-extra; or by method: kmeans=r,rake=native.")
    ] = "auto",
    check: options.Check = False,
    metric: Annotated[
        str | None,
        Option(help="gower or euclidean, for kmedoids, hclust and dbscan."),
    ] = None,
    nstart: Annotated[int, Option(help="Random starts of kmeans or lca.")] = 10,
    algorithm: Annotated[str, Option(help="pam, alternate or clara, for kmedoids.")] = "pam",
    linkage: Annotated[str, Option(help="For hclust.")] = "ward.D2",
    eps: Annotated[float | None, Option(help="Radius for dbscan.")] = None,
    min_points: Annotated[int | None, Option(help="Rows that make a place dense.")] = None,
    permutations: Annotated[int, Option(help="Shuffles to compare with.")] = 19,
    bootstraps: Annotated[int, Option(help="Refits for stability.")] = 20,
    encoding: options.Encoding = None,
    skip: options.Skip = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Find a survey's segments, and how far to trust them."""
    arguments = {name: value for name, value in locals().items() if name != "out"}
    options.prepare(engine, check, spatial=False)
    from pykit.report.folders import check_folder
    from pykit.workflows.segment.segment import segment

    own = [
        "segments.xlsx",
        "scores.csv",
        "portraits.csv",
        "model.json",
        *["spec.toml"] * (spec is None),
    ]
    check_folder(out, [*SHARED_FILES, *own], command="segment", inputs=[survey])
    result = segment(**arguments)
    result.save(out)
    show(*_account(result), f"Report: {out / 'report.html'}")
    if spec is None:
        show(f"To change how columns are read, edit {out / 'spec.toml'} and pass it as --spec.")
    if not result.ok:
        raise Exit(1)


def show(*paragraphs: str) -> None:
    """Print, without any control character that a survey's labels might hold."""
    lines = "\n\n".join(paragraphs).split("\n")
    print("\n".join("".join(filter(str.isprintable, line)).rstrip() for line in lines))


def _account(result: Segmentation) -> list[str]:
    decided = result.variables[["variable", "role", "use", "reason"]]
    questions = list(result.spec.variables)
    parts = [f"Columns\n{aligned(decided, questions)}"]
    if len(result.cleaning):
        parts.append(f"Cleaning\n{aligned(result.cleaning, questions)}")
    engines = ",".join(f"{method}={engine}" for method, engine in result.engines.items())
    parts += [f"Engines: {engines} (seed {result.settings['seed']})"]
    parts += [result.headline(), aligned(result.summary())]
    if result.comparison is not None:
        parts.append(f"Methods side by side\n{aligned(result.comparison.round(3))}")
    return parts


def aligned(table: pd.DataFrame, questions: Iterable[str] = ()) -> str:
    """An indented table set to the left, which suits words, with long `questions` shortened."""
    from pykit.workflows.segment.outputs.names import in_short, short_questions

    short = short_questions(questions)
    cells = table.astype(str).fillna("").map(lambda cell: short.get(cell) or in_short(cell, short))
    rows = [list(table.columns), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)) for row in rows)
