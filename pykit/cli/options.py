"""Options that several commands share."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[Path, Option(help="Folder for the results.", metavar="DIR")]
Engine = Annotated[str, Option(help="auto, native or r.")]
Check = Annotated[
    bool, Option("--check", help="Also run the other engines; exit 1 if they differ.")
]
Encoding = Annotated[str | None, Option(help="Text encoding, such as gb18030 or cp1252.")]
Skip = Annotated[int | None, Option(help="Number of lines above the header.")]
Sheet = Annotated[
    str | None,
    Option(help="Excel sheet, or object in an .RData file."),
]
Decimal = Annotated[str | None, Option(help="Decimal mark: a point or a comma.")]
DateFormat = Annotated[
    str | None,
    Option(help="Format of times, such as '%d/%m/%Y %H:%M'."),
]
Timezone = Annotated[
    str | None,
    Option(help="Zone whose clock cuts periods, such as Asia/Shanghai."),
]
Crs = Annotated[
    str | None,
    Option(help="CRS of a file that states none, such as EPSG:32651."),
]


def start_r_early(engine: str, check: bool, *, spatial: bool) -> None:
    """Call before the imports, so that R starts meanwhile on another core if it may be needed."""
    named = set(re.split(r"[=,\s]", engine))
    if engine == "auto":
        named = {os.environ.get("PYKIT_ENGINE", engine)}
    # R is the default engine of the spatial methods only.
    if check or "r" in named or (spatial and named != {"native"}):
        from pykit.bridge.worker.client import shared

        shared.start_early(["spatstat.explore", "classInt"] if spatial else ["cluster"])
