"""Deciding what each column is, where the spec does not say."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.io.columns import words
from pykit.io.values import to_numbers, unify_labels
from pykit.workflows.segment.codebook.derived_columns import with_families
from pykit.workflows.segment.codebook.missing_codes import is_no_answer, missing_codes
from pykit.workflows.segment.codebook.ordering import in_order
from pykit.workflows.segment.codebook.spec import (
    Spec,
    Variable,
    check_relations,
    folded,
    header_for,
    label_of,
    suggestion,
)

MAX_INFERRED_LEVELS = 50
# Scaled to the variance of the others, the few who differ would always be a segment.
NEARLY_CONSTANT = 0.95
LEAST_ANSWERED = 0.1

_ID_WORDS = {"id", "uuid", "guid", "key", "serial", "index", "编号", "序号"}
_PEOPLE = {"respondent", "resp", "customer", "user", "person", "case", "record", "row", "member"}
_PERSONAL = {"email", "mail", "phone", "telephone", "address", "name", "ip", "姓名", "电话"}
_OF_A_PERSON = _PEOPLE | {"first", "last", "full", "e", "mobile", "home", "number", "no", "nr"}
_TEXT_WORDS = {"comment", "comments", "remark", "remarks", "verbatim", "notes", "specify", "备注"}
_CODE_WORDS = {"code", "id", "region", "zip", "postcode", "province", "state", "country", "brand"}
_WEIGHT_WORDS = {"weight", "weights", "wt", "wgt", "pweight", "权重"}
_OF_A_SAMPLE = {"survey", "sample", "sampling", "design", "case", "final", "rake", "raked"}
_SEGMENT_WORDS = {"segment", "segments", "segmentation", "cluster"}
# What survey platforms record about the interview itself.
_PARADATA = re.compile(
    r"duration in seconds|progress|finished|location (latitude|longitude)|distribution channel|"
    r"user language|(survey |interview )?wave|(interview|survey) (duration|length)|interviewer|"
    r".*\b(first click|last click|page submit|click count)|所用时间"
)
_TICKS = {"1", "x", "y", "yes", "true", "selected", "checked", "ticked", "on", "✓", "√", "是"}
_UNTICKED = "Not ticked"
_HIGHEST_RATING = 10
_ID_ENDING = re.compile(
    r"(^(respondent|resp|customer|user|case|p|u)id|\b(no|nr|number|code|ref)|编号|号码)$"
)
_DATE_WORDS = {"date", "datetime", "timestamp", "日期"}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(\d\d?[ -]{_MONTH}|{_MONTH} \d\d?),?[ -]\d{{2,4}})"
    r"([ T].*)?"
)


def complete(spec: Spec, table: pd.DataFrame) -> Spec:
    """`spec` with a role for every column of `table`, and the columns' order."""
    given = {}
    for name, variable in spec.variables.items():
        column = header_for(table, name)
        unneeded = variable.breaks or variable.role in ("identifier", "text", "ignore")
        if column is None and not unneeded:
            hint = suggestion(name, list(table.columns))
            raise InputError(f"the spec names {name!r}, which the survey lacks; {hint}")
        given[column or name] = variable
    # A column that the spec only refers to keeps the spec's spelling.
    referred = [*spec.margins, *(v.source for v in spec.variables.values() if v.source)]
    spelling = {header_for(table, name): name for name in referred}
    variables, inferred = [], []
    for name in dict.fromkeys([*table.columns, *given]):
        if name in given and given[name].role:
            variables.append(replace(given[name], reason="as the spec says"))
        elif name in given:
            variables.append(_filled(given[name], table[name]))
        elif spec.unlisted == "ignore":
            variables.append(Variable(name, "ignore", reason="not in the spec"))
        else:
            inferred.append(spelling.get(name, name))
            variables.append(_infer(inferred[-1], table[name]))
    whole_spec = with_families(spec.with_variables(variables), table, inferred)
    check_relations(whole_spec)
    return whole_spec


def level_counts(column: pd.Series) -> pd.Series:
    """How many gave each label, with spellings that differ in case or spaces as one."""
    counts = (column if column.dtype.kind in "biuf" else unify_labels(column)).value_counts()
    counts = counts[counts > 0]
    return counts.groupby([label_of(label) for label in counts.index]).sum()


def _filled(variable: Variable, column: pd.Series) -> Variable:
    """An entry that gives no role: the role is inferred, and the entry's own keys stand."""
    if variable.range or variable.cap:
        return replace(variable, role="numeric", reason="the spec gives it limits")
    if variable.levels:
        return replace(variable, role="ordinal", reason="the spec gives its order")
    if variable.aliases or variable.missing:
        changes = {**variable.aliases, **dict.fromkeys(variable.missing)}
        spellings = {folded(old): new for old, new in changes.items()}
        renamed = {old: spellings.get(folded(old), old) for old in column.dropna().unique()}
        column = column.astype(object).map(renamed).infer_objects()
    found = _infer(
        variable.name, _with_blanks(column, variable.blank) if variable.blank else column
    )
    return replace(
        variable,
        role=found.role,
        levels=found.levels,
        cap=found.cap,
        blank=variable.blank or found.blank,
        missing=variable.missing + found.missing,
        reason=found.reason if variable.cluster else "as the spec says",
    )


def _with_blanks(column: pd.Series, blank: str) -> pd.Series:
    return column.astype(object).where(column.notna(), blank)


def _infer(name: str, column: pd.Series) -> Variable:
    answers, header = column.dropna(), set(words(name))
    dated = header & _DATE_WORDS and answers.nunique() > 2 and not _is_rating(answers)
    if dated or answers.dtype.kind in "mM":
        return Variable(name, "ignore", reason="dates or times")
    if answers.dtype == object:
        answers = answers.map(label_of)
    distinct = answers.nunique()
    if _is_identifier(name, answers, distinct):
        return Variable(name, "identifier", reason="it identifies respondents")
    if distinct < 2:
        return (
            _from_one_answer(name, column) if distinct else Variable(name, "ignore", reason="empty")
        )
    if answers.dtype.kind in "iuf":
        variable = _from_numbers(name, header, to_numbers(answers), distinct)
    else:
        variable = _from_labels(name, header, answers, distinct)
    if not variable.measured:
        return variable
    if header & _SEGMENT_WORDS and header <= _SEGMENT_WORDS | _PEOPLE | {"label", "id", "old"}:
        doubt = "it looks like an earlier segmentation"
    elif _PARADATA.fullmatch(" ".join(words(name))):
        doubt = "it is about the interview, not the respondent"
    elif len(answers) < LEAST_ANSWERED * len(column):
        doubt = f"only {len(answers) / len(column):.1%} answer it"
    elif (commonest := answers.value_counts().max() / len(answers)) > NEARLY_CONSTANT:
        doubt = f"{commonest:.1%} give the same answer"
    else:
        return variable
    return replace(variable, cluster=False, reason=doubt)


def _from_one_answer(name: str, column: pd.Series) -> Variable:
    """A tick box holds a mark or its own wording, and is otherwise empty."""
    if column.notna().all():
        return Variable(name, "ignore", reason="everyone answers alike")
    label = folded(column.dropna().iloc[0])
    if label not in _TICKS and not folded(name).endswith(label):
        return Variable(name, "ignore", reason='one answer; if empty means no, set blank = "No"')
    found = _infer(name, _with_blanks(column, _UNTICKED))
    return replace(found, blank=_UNTICKED, reason="a tick box" if found.cluster else found.reason)


def _is_rating(answers: pd.Series) -> bool:
    """A question may be about "email" or being "up to date" without holding either."""
    if answers.nunique() > min(_HIGHEST_RATING + 1, len(answers) / 2):
        return False
    labels = [label for label in map(label_of, answers.unique()) if not is_no_answer(label)]
    if any(character.isdigit() for character in "".join(labels)):
        return all(re.match(r"-?\d\d?($|\W+[^\W\d])", label) for label in labels)
    return bool(in_order(labels))


def _is_identifier(name: str, answers: pd.Series, distinct: int) -> bool:
    header, named = set(words(name)), _ID_WORDS | _PERSONAL
    if answers.dtype.kind == "f" and (answers % 1 != 0).any():
        return False
    if header & named and header <= named | _OF_A_PERSON and distinct > 2:
        return not _is_rating(answers)
    if distinct <= 0.9 * len(answers):
        return False
    if (
        header & (_ID_WORDS - {"index"})
        or header <= _OF_A_PERSON
        or _ID_ENDING.search(" ".join(words(name)))
    ):
        return True
    if answers.dtype.kind not in "iuf":
        return distinct >= 8 and not answers.head(100).astype(str).str.contains(" ").any()
    low, high = float(answers.min()), float(answers.max())
    counts_rows = low in (0, 1) and high - low + 1 == distinct and answers.is_monotonic_increasing
    is_dense = distinct >= 100 and high - low < 2 * distinct
    is_long = distinct >= 20 and low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return distinct == len(answers) and (counts_rows or is_dense or is_long)


def _from_numbers(name: str, header: set[str], numbers: np.ndarray, distinct: int) -> Variable:
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return Variable(name, "ignore", reason="no finite number")
    if header & _WEIGHT_WORDS:
        # A plain "weight" may be in kilograms.
        about_one = header <= _WEIGHT_WORDS and 0.5 <= numbers.mean() <= 2
        if about_one or header & (_OF_A_SAMPLE | {"wgt", "pweight", "权重"}):
            return Variable(name, "weight", reason="its name and values are a survey weight's")
    values = np.unique(numbers)
    if (values % 1 == 0).all() and (distinct == 2 or header & _CODE_WORDS):
        if distinct > MAX_INFERRED_LEVELS:
            return Variable(name, "ignore", reason=f"{distinct:,} different codes")
        if distinct == 2 or header <= _CODE_WORDS or header & {"code", "id"}:
            levels = tuple(label_of(value) for value in values)
            return Variable(name, "nominal", levels=levels, reason="numbers that are codes")
    codes = missing_codes(numbers)
    missing = tuple(label_of(code) for code in codes)
    numbers = numbers[~np.isin(numbers, codes)]
    reason = "numbers" + (f", with {' and '.join(missing)} read as no answer" if missing else "")
    if header <= _WEIGHT_WORDS:
        reason += '; if it is a survey weight, set role = "weight"'
    cap = _cap(numbers)
    return Variable(
        name,
        "numeric",
        missing=missing,
        cap=cap,
        reason=reason + (", a few of them far out" if cap else ""),
    )


def _cap(numbers: np.ndarray) -> tuple[float, float] | None:
    """Limits a whole range beyond the middle 98%, if any value passes them."""
    low = np.quantile(numbers, 0.01, method="higher")
    high = np.quantile(numbers, 0.99, method="lower")
    cap = float(max(2 * low - high, numbers.min())), float(min(2 * high - low, numbers.max()))
    passed = numbers.min() < cap[0] or numbers.max() > cap[1]
    return cap if passed and low < high and len(numbers) >= 20 else None


def _from_labels(name: str, header: set[str], answers: pd.Series, distinct: int) -> Variable:
    declared = isinstance(answers.dtype, pd.CategoricalDtype)
    if not declared and answers.dtype.kind != "b":
        if answers.head(100).str.fullmatch(_DATE).mean() > 0.9:
            return Variable(name, "ignore", reason="dates or times")
        numbers = to_numbers(answers)
        readable = np.isfinite(numbers)
        if readable.mean() >= 0.8 and (values := len(np.unique(numbers[readable]))) > 10:
            return _from_numbers(name, header, numbers, values)
    if header & _TEXT_WORDS or (distinct >= 8 and distinct > len(answers) / 2):
        return Variable(name, "text", reason="free text")
    counts = level_counts(answers)
    if not declared and len(counts) > 10 and (counts == 1).mean() > 0.5:
        return Variable(name, "text", reason="free text: most labels occur once")
    if len(counts) > MAX_INFERRED_LEVELS:
        reason = f"{len(counts):,} different labels, more than {MAX_INFERRED_LEVELS}"
        return Variable(name, "ignore", reason=reason)
    if len(counts) < 2:
        return Variable(name, "ignore", reason="everyone answers alike")
    labels = sorted(counts.index, key=folded)
    refusals = tuple(label for label in labels if is_no_answer(label))
    if declared and answers.cat.ordered:
        spelled = {folded(label): label for label in labels}
        known = {folded(level): label_of(level) for level in answers.cat.categories} | spelled
        order = [level for level in known.values() if level not in refusals]
        reason = "the file gives its order"
    else:
        order = in_order([label for label in labels if label not in refusals]) or []
        reason = "its labels have an order"
    if len(order) > 2 or (len(order) == 2 and declared and answers.cat.ordered):
        return Variable(name, "ordinal", levels=tuple(order), missing=refusals, reason=reason)
    reason = "two answers" if len(labels) == 2 else "labels with no evident order"
    return Variable(name, "nominal", levels=tuple(labels), reason=reason)
