"""Writing files."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Name, Syntax, word
from pykit.migration.rules.shared.arguments import is_whole_value, operand, unless
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, rule


def _is_data(x: Code) -> bool:
    return kinds.is_frame(x) or kinds.is_matrix(x) or kinds.is_vector(x) or kinds.is_scalar(x)


def _is_path(file: Code | None) -> bool:
    return file is None or kinds.is_string(file)


# For CSV, R overrules some arguments, with a warning.
_CSV = "* quote eol na row_names append=* sep=* dec=* col_names=*"
_TABLE = "append quote sep eol na dec row_names col_names qmethod"
for _name, _formals in {"table": _TABLE, "csv": _CSV, "csv2": _CSV}.items():
    twin(
        f"utils::write.{_name}",
        f"write_{_name}",
        f"x file {_formals} fileEncoding:encoding",
        unnamed=2,
        applies=(_is_data, _is_path),
        effect=True,
    )

twin(
    "base::writeLines",
    "write_lines",
    "text con sep * useBytes=*",
    unnamed=2,
    applies=(lambda text: kinds.holds(text, "T"), _is_path),
    effect=True,
)
twin(
    "writexl::write_xlsx",
    "write_excel",
    "x path col_names",
    unnamed=2,
    applies=(lambda x: kinds.is_data_frame(x) or kinds.is_dict(x), kinds.is_string),
    effect=True,
)


@rule("openxlsx::write.xlsx")
def write_xlsx(
    x: Code, file: Code, *, sheetName: Code | None = None, rowNames: Code | bool = False
) -> Effect | None:
    if rowNames or not kinds.is_data_frame(x):
        return None
    return Effect(base.write_excel({"Sheet 1" if sheetName is None else sheetName: x}, file))


def _write_tidy(sep: str | None) -> None:
    def write(
        x: Code,
        file: Code | None = None,
        na: Code | None = None,
        append: Code | None = None,
        col_names: Code | None = None,
        *,
        path: Code | None = None,
    ) -> Effect | None:
        file = path if file is None else file
        if not (kinds.is_data_frame(x) and kinds.is_string(file)):
            return None
        options = {"sep": sep, "na": na, "append": append, "col_names": col_names}
        return Effect(base.write_tidy(x, file, **options), value=x)

    rule("readr::write_tsv" if sep else "readr::write_csv")(write)


_write_tidy(None)
_write_tidy("\t")


@rule("readr::write_lines")
def write_lines(x: Code, file: Code) -> Effect | None:
    fits = kinds.holds(x, "T") and not kinds.is_frame(x) and kinds.is_string(file)
    return Effect(base.write_lines(x, file), value=x) if fits else None


@rule("readr::write_delim")
def write_delim(
    x: Code, file: Code, delim: Code | str = " ", na: Code | None = None
) -> Effect | None:
    fits = kinds.is_data_frame(x) and kinds.is_string(file)
    return Effect(base.write_tidy(x, file, sep=delim, na=na), value=x) if fits else None


@rule("base::sink")
def sink(
    file: Code | None = None, append: Any = False, type: Any = "output", split: Any = False
) -> Effect | None:
    if not is_whole_value("sink") or literal(type) != "output":
        return None
    if file is None or kinds.is_null(file):
        return Effect(base.sink())
    options = {"append": unless(append, False), "split": unless(split, False)}
    return Effect(base.sink(file, **options)) if kinds.is_string(file) else None


def _saved(x: Code) -> Code:
    if not kinds.is_data_frame(x):
        raise NoRule("what it saves is not a data frame")
    return base.as_r(x, "tibble") if kinds.is_tibble(x) else x


@rule("base::saveRDS", "readr::write_rds")
def save_rds(object: Code, file: Code, *, compress: Code | None = None) -> Effect:
    return Effect(base.save_rds(_saved(object), file))


@rule("base::save")
def save(*values: Syntax, file: Code, compress: Code | None = None) -> Effect | None:
    if not values or not all(isinstance(item, Name) for item in values):
        return None
    return Effect(base.save({word(item): _saved(operand(item)) for item in values}, file))
