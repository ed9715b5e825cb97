from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option
from click.exceptions import Exit

from pykit.cli import options
from pykit.cli.options import PATH

if TYPE_CHECKING:
    import pandas as pd

    from pykit.workflows.segment.result import Segmentation

SHARED_FILES = ("segments.csv", "cleaning.csv", "rejected.csv", "summary.json", "report.html")

design = options.together(
    option("--weight", metavar="COLUMN", help="The survey's weights."),
    option("--strata", metavar="COLUMN", help="The sample's strata."),
    option("--psu", metavar="COLUMN", help="The sample's first-stage clusters."),
    option("--id", metavar="COLUMN", help="Written beside each row's segment."),
)


@click.command("segment")
@argument("survey", type=PATH, help="A row for each respondent.")
@options.out
@option("--k", default="2-8", help="Numbers of segments to try: 4, 2-8 or 3,5.")
@option("--spec", type=PATH, metavar="FILE", help="A spec.toml. By default it is inferred.")
@design
@option(
    "--coding",
    default="balanced",
    help="balanced gives each variable the same say; paper scales nothing.",
)
@option("--method", default="kmeans", help="kmeans, kmedoids, hclust, dbscan or lca.")
@option("--compare", is_flag=True, help="Also run the other methods, side by side.")
@option("--layered", is_flag=True, help="Segment by tier 1, then divide each by the other tiers.")
@option("--layer-k", default="2-4", help="Numbers of parts to try within a segment.")
@option(
    "--short-form",
    type=int,
    help="Questions in the short form; 0 for none. By default it is chosen.",
)
@option("--seed", default=1, help="As for R's set.seed.")
@option(
    "--engine",
    default="auto",
    help="auto, native, r or sklearn-extra; or by method: kmeans=r,rake=native.",
)
@options.check
@option("--metric", help="gower or euclidean, for kmedoids, hclust and dbscan.")
@option("--nstart", default=10, help="Random starts of kmeans or lca.")
@option("--algorithm", default="pam", help="pam, alternate or clara, for kmedoids.")
@option("--linkage", default="ward.D2", help="For hclust.")
@option("--eps", type=float, help="Radius for dbscan.")
@option("--min-points", type=int, help="Rows that make a place dense.")
@option("--permutations", default=19, help="Shuffles to compare with.")
@option("--bootstraps", default=20, help="Refits for stability.")
@options.reading
def command(out: Path, **arguments: Any) -> None:
    """Find a survey's segments, and how far to trust them."""
    with options.importing(arguments, spatial=False):
        from pykit.report.folders import check_folder
        from pykit.workflows.segment.segment import segment

    inferred = arguments["spec"] is None
    own = ["segments.xlsx", "scores.csv", "portraits.csv", "model.json", *["spec.toml"] * inferred]
    check_folder(out, [*SHARED_FILES, *own], command="segment", inputs=[arguments["survey"]])
    result = segment(**arguments)
    result.save(out)
    show(*_account(result), f"Report: {out / 'report.html'}")
    if inferred:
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
