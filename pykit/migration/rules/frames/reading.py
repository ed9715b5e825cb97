"""Reading files."""

from __future__ import annotations

from typing import Any

from pykit.bridge.values import RObject
from pykit.migration.record.syntax import Call, Constant, Syntax
from pykit.migration.rules.shared.arguments import is_whole_value, operand, unless
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, NoRule, code, variable
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import UNKNOWN, current, define, named, value

_READING = """file header sep quote dec * row_names col_names na_strings colClasses:col_classes
    nrows skip check_names fill strip_white blank_lines_skip comment_char fileEncoding:encoding
    stringsAsFactors:strings_as_factors encoding text as_is"""
_CSV = {"header": True, "sep": ",", "quote": '"', "dec": ".", "fill": True, "comment_char": ""}
_CSV |= {"strings_as_factors": False, "na_strings": "NA", "check_names": True}
_TIDY_OPTIONS = {"delim": "sep", "escape_double": "double_quotes"} | {
    name: name
    for name in ("col_names", "na", "quote", "comment", "trim_ws", "skip", "n_max", "guess_max")
}
_TIDY_DEFAULTS = {"sep": ",", "col_names": True, "trim_ws": True, "double_quotes": True}
_TIDY_IDLE = {"show_col_types", "progress", "lazy", "num_threads"}
_TYPE_LETTERS = {
    **{
        f"col_{kind}": kind[0]
        for kind in ("character", "double", "integer", "logical", "number", "factor")
    },
    "col_date": "D",
    "col_datetime": "T",
    "col_skip": "_",
    "col_guess": "?",
}

for _name, _usual in {
    "table": {},
    "csv": _CSV,
    "csv2": _CSV | {"sep": ";", "dec": ","},
    "delim": _CSV | {"sep": "\t"},
}.items():
    twin(f"utils::read.{_name}", f"read_{_name}", _READING, usual=_usual | {"as_is": True})

twin("base::readLines", "read_lines", "con n * encoding warn=*")
twin("utils::type.convert", "type_convert", "x * as_is na_strings dec")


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
    if (file is None) == (text is None) or not (what is None or kinds.holds(what, "iufT")):
        return None
    return base.scan(
        *([] if file is None else [file]),
        as_text=(what is not None and kinds.holds(what, "T")) or None,
        sep=unless(sep, ""),
        dec=dec,
        skip=skip,
        na_strings=unless(na_strings, "NA"),
        comment_char=comment_char,
        text=text,
    )


@rule("base::readRDS", "readr::read_rds")
def read_rds(file: Code) -> Code:
    return _as_data(base.read_rds(file))


@rule("base::load")
def load(file: Code, *, verbose: Code | bool = False) -> Effect | None:
    if verbose or current().in_function:
        return None
    saved = _as_data(base.load(file))
    names = list(value(saved))
    saved = named(saved, "saved") if len(names) > 1 else saved
    return Effect(*(define(name, saved[name]) for name in names))


def _as_data(read: Code) -> Code:
    found = value(read)
    parts = found.values() if isinstance(found, dict) else [found]
    if found is UNKNOWN or any(isinstance(part, RObject) for part in parts):
        raise NoRule("the file holds an object that only R can compute with")
    return read


def _tidy_reader(name: str, **usual: Any) -> None:
    def read(file: Code, second: Code | None = None, **options: Syntax) -> Code | None:
        given = dict(usual) | _locale(options.pop("locale", None))
        if types := options.pop("col_types", None):
            given["col_types"] = _column_types(types)
        if second is not None:
            given["sep" if name == "read_delim" else "col_names"] = second
        for option in options.keys() - _TIDY_IDLE:
            if option not in _TIDY_OPTIONS:
                raise NoRule(f"its rule does not take the argument {option}")
        given |= {
            _TIDY_OPTIONS[n]: operand(item) for n, item in options.items() if n in _TIDY_OPTIONS
        }
        shown = {n: unless(item, _TIDY_DEFAULTS.get(n, ...)) for n, item in given.items()}
        return base.read_tidy(file, **shown) if kinds.is_string(file) else None

    rule(f"readr::{name}")(read)


_tidy_reader("read_csv")
_tidy_reader("read_csv2", sep=";", dec=",")
_tidy_reader("read_tsv", sep="\t")
_tidy_reader("read_delim", sep=NONE, trim_ws=False)


def _locale(locale: Syntax | None) -> dict[str, Code]:
    if locale is None:
        return {}
    names = {"encoding": "encoding", "decimal_mark": "dec"}
    if not (
        isinstance(locale, Call)
        and locale.name == "locale"
        and dict(locale.arguments).keys() <= names.keys()
    ):
        raise NoRule("its locale sets more than the encoding and the decimal mark")
    return {names[name or ""]: operand(item) for name, item in locale.arguments}


def _column_types(types: Syntax) -> Any:
    """readr's letters: one string for all the columns, or a dict by name."""
    if isinstance(types, Constant):
        return types.value
    if isinstance(types, Call) and types.name in _TYPE_LETTERS and not types.arguments:
        return _TYPE_LETTERS[types.name]
    if isinstance(types, Call) and types.name in ("cols", "list") and all(dict(types.arguments)):
        return {name: _column_types(item) for name, item in types.arguments} or None
    raise NoRule("its column types have formats or are computed")


twin(
    "readxl::read_excel readxl::read_xlsx readxl::read_xls",
    "read_excel",
    "path sheet range col_names col_types na trim_ws skip n_max guess_max * progress=*",
)
twin("openxlsx::read.xlsx", "read_workbook", "xlsxFile sheet startRow:start_row colNames:col_names")
twin("readxl::excel_sheets", "excel_sheets", "path")
twin("readr::read_lines", "read_lines", "file * n_max:n")


def _labelled_reader(names: str, kind: str) -> None:
    @rule(*(f"haven::{name}" for name in names.split()))
    def read(file: Code, *, encoding: Code | None = None) -> Code:
        return base.read_labelled(file, kind, encoding=encoding)


_labelled_reader("read_sav read_spss", "sav")
_labelled_reader("read_dta read_stata", "dta")
_labelled_reader("read_sas", "sas7bdat")


@rule("foreign::read.dta")
def read_dta(file: Code) -> Code:
    return base.read_labelled(file, "dta", factors=True)


@rule("foreign::read.spss")
def read_spss(
    file: Code, use_value_labels: Code | bool = True, to_data_frame: Code | bool = False
) -> Code | None:
    return (
        base.read_labelled(file, "sav", factors=True)
        if use_value_labels and to_data_frame
        else None
    )


twin(
    "data.table::fread",
    "fread",
    "input * sep header dec nrows skip na_strings select drop col_names check_names "
    "stringsAsFactors:strings_as_factors encoding data_table=* showProgress=* nThread=*",
    applies=kinds.is_string,
)
kinds.CLASSES_MADE |= dict.fromkeys(("read_tidy", "read_excel"), ("tbl_df", "tbl", "data.frame"))


@rule("base::file", "base::gzfile", "base::url")
def connection(description: Code) -> Code | None:
    """As a reader's argument, the path itself will do."""
    return (
        None
        if is_whole_value("file", "gzfile", "url") or repr(description) == "'stdin'"
        else description
    )


@rule("base::textConnection")
def text_connection(object: Code) -> Code | None:
    if is_whole_value("textConnection") or not kinds.holds(object, "T"):
        return None
    return variable("io").StringIO(object if kinds.is_string(object) else code("\n").join(object))
