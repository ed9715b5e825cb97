"""Options that several commands share."""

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
