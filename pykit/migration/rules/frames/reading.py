"""Reading files."""

from __future__ import annotations

from pykit.migration.rules.frames.arguments import passes, unless
from pykit.migration.translate.code import Code
from pykit.migration.translate.kinds import holds
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule

_OPTIONS = """row.names col.names na.strings colClasses nrows skip check.names fill strip.white
    blank.lines.skip comment.char stringsAsFactors fileEncoding encoding text"""
_CSV = {"header": True, "sep": ",", "quote": '"', "dec": ".", "fill": True, "comment_char": ""}
_CSV |= {"strings_as_factors": False, "na_strings": "NA", "check_names": True}

for _name, _usual in {
    "table": {},
    "csv": _CSV,
    "csv2": _CSV | {"sep": ";", "dec": ","},
    "delim": _CSV | {"sep": "\t"},
}.items():
    passes(
        f"utils::read.{_name}",
        f"read_{_name}",
        f"file header sep quote dec * {_OPTIONS} as.is",
        usual=_usual | {"as_is": True},
        renamed={"fileEncoding": "encoding"},
    )

passes("base::readLines", "read_lines", "con n * encoding", idle="warn")
passes("utils::type.convert", "type_convert", "x * as.is na.strings dec")


@rule("base::scan")
def scan(
    file: Code | None = None,
    what: Code | None = None,
    *,
    sep: Code | None = None,
    dec: Code | None = None,
    skip: Code | None = None,
    na_strings: Code | None = None,
    comment_char: Code | None = None,
    text: Code | None = None,
    quiet: Code | None = None,
) -> Code | None:
    if (file is None) == (text is None) or not (what is None or holds(what, "iufT")):
        return None
    return base.scan(
        *([] if file is None else [file]),
        as_text=(what is not None and holds(what, "T")) or None,
        sep=unless(sep, ""),
        dec=dec,
        skip=skip,
        na_strings=unless(na_strings, "NA"),
        comment_char=comment_char,
        text=text,
    )
