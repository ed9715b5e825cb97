"""Deciding what each column is, where the spec does not say."""

from __future__ import annotations

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.io.columns import words
from pykit.io.values import to_numbers
from pykit.workflows.segment.codebook import privacy
from pykit.workflows.segment.codebook.derived_columns import link_derived
from pykit.workflows.segment.codebook.doubts import design_doubt, in_doubt, possible_codes
from pykit.workflows.segment.codebook.multiple_answers import as_multiple, option_variables
from pykit.workflows.segment.codebook.ordering import in_order, is_opt_out, is_stock_wording
from pykit.workflows.segment.codebook.spec import (
    TICKS,
    Spec,
    Variable,
    check_relations,
    folded,
    header_for,
    label_counts,
    label_of,
    suggestion,
)

MAX_INFERRED_LEVELS = 50
# Scaled to the variance of the others, the few who differ would always be a segment.
NEARLY_CONSTANT = 0.95
LEAST_ANSWERED = 0.1

_TEXT_WORDS = {"comment", "comments", "remark", "remarks", "verbatim", "notes", "specify", "备注"}
_CODE_WORDS = {"code", "id", "region", "zip", "postcode", "province", "state", "country", "brand"}
_CODE_WORDS |= {"race", "ethnicity", "religion", "occupation", "gender", "sex"}
_SEGMENT_WORDS = {"segment", "segments", "segmentation"}
# What survey platforms record about the interview itself.
_PARADATA = re.compile(
    r"(\w+ )?duration (in )?sec\w*|progress|finished|location (latitude|longitude)|loi|seed|"
    r"distribution channel|(user|start) ?language|(survey |interview )?wave|interviewer|"
    r"(interview|survey|completion|response) ?(duration|length|time|type|status|mode)|"
    r"last ?page( seen)?|(total|group|question) time\b.*|time (taken|to complete)\b.*|"
    r"browser|operating system|user agent|collector|.*recaptcha.*|letzte seite|dernière page|"
    r".*\b(first click|last click|page submit|click count)|所用时间"
)
_MARKS = {"1", "x", "y", "yes", "true", "selected", "checked", "ticked", "on", "✓", "√", "是"}
_LONGEST_RATING = 11
_DATE_WORDS = {"date", "datetime", "timestamp", "日期"}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(\d\d?[ -]{_MONTH}|{_MONTH} \d\d?),?[ -]\d{{2,4}})"
    r"([ T].*)?"
)
_AMOUNT = r"(?!\d+$)[^\w\s]{0,2} ?\d[\d.,' ]*( ?(%|[^\w\s]|[A-Za-z]{1,3}))?"
_NOMINAL = ('role = "nominal"', "if they are categories")


def complete(spec: Spec, table: pd.DataFrame) -> Spec:
    """`spec` with a role or a doubt for every column of `table`, in the columns' order."""
    given = {}
    for name, variable in spec.variables.items():
        column = None if variable.option else header_for(table, name)
        unneeded = variable.computed or variable.role in ("identifier", "text", "ignore")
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
            variables.append(replace(given[name], reason=given[name].reason or "as the spec says"))
        elif name in given:
            variables.append(_filled(given[name], table[name]))
        elif spec.unlisted == "ignore":
            variables.append(Variable(name, "ignore", reason="not in the spec"))
        else:
            variables.append(_infer(spelling.get(name, name), table[name]))
        if name not in given or given[name] == Variable(given[name].name):
            inferred.append(variables[-1].name)
        if variables[-1].role == "multiple":
            question, counts = variables.pop(), label_counts(table[name])
            listed = [v for v in given.values() if v.option and v.source == question.name]
            variables += [
                question,
                *([] if listed else option_variables(question, counts, len(table))),
            ]
    whole = link_derived(_options_follow_questions(spec.with_variables(variables)), table, inferred)
    check_relations(whole)
    return whole


def _options_follow_questions(spec: Spec) -> Spec:
    """What the spec says of a multiple-answer question holds for its options."""
    variables = []
    for variable in spec.variables.values():
        question = spec.variables.get(variable.family) if variable.option else None
        if question is None:
            variables.append(variable)
        elif question.role == "multiple":
            variables.append(replace(variable, cluster=variable.cluster and question.cluster))
    return spec.with_variables(variables)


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
    if variable == Variable(variable.name):
        return found
    return replace(
        variable,
        role=found.role,
        levels=found.levels,
        cap=found.cap,
        separator=found.separator,
        readings=found.readings,
        blank=variable.blank or found.blank,
        missing=variable.missing + found.missing,
        reason=found.reason if variable.cluster or found.readings else "as the spec says",
    )


def _with_blanks(column: pd.Series, blank: str) -> pd.Series:
    return column.astype(object).where(column.notna(), blank)


def _infer(name: str, column: pd.Series) -> Variable:
    answers, header = column.dropna(), set(words(name))
    distinct = answers.nunique()
    dated = header & _DATE_WORDS and distinct > 2 and not _is_rating(answers)
    if dated or answers.dtype.kind in "mM":
        return Variable(name, "ignore", reason="dates or times")
    if privacy.is_named_personal(name) and distinct > 2 and not _is_rating(answers):
        return Variable(name, "identifier", reason="it identifies respondents")
    if distinct < 2:
        return (
            _from_one_answer(name, column) if distinct else Variable(name, "ignore", reason="empty")
        )
    if len(answers) < min(privacy.FEW_PEOPLE, privacy.FEW_SHARE * len(column)):
        return Variable(name, "ignore", reason="too few answer it to be shown")
    if answers.dtype.kind in "iuf":
        variable = _from_numbers(name, to_numbers(answers))
    else:
        variable = _from_labels(name, answers, len(column))
    if not (variable.measured or variable.readings):
        return variable
    if header & _SEGMENT_WORDS and header <= _SEGMENT_WORDS | privacy.PEOPLE | {"label", "old"}:
        aside = "it looks like an earlier segmentation"
    elif _PARADATA.fullmatch(" ".join(words(name))):
        aside = "it is about the interview, not the respondent"
    elif len(answers) < LEAST_ANSWERED * len(column):
        aside = f"only {len(answers) / len(column):.1%} answer it"
    elif (commonest := answers.value_counts().max() / len(answers)) > NEARLY_CONSTANT:
        aside = f"{commonest:.1%} give the same answer"
    else:
        return variable
    return variable if variable.readings else replace(variable, cluster=False, reason=aside)


def _from_one_answer(name: str, column: pd.Series) -> Variable:
    """A tick box holds a mark or its own wording, and is otherwise empty."""
    if column.notna().all():
        return Variable(name, "ignore", reason="everyone answers alike")
    label = folded(column.dropna().iloc[0])
    if label not in _MARKS and label not in folded(name)[-len(label) - 1 :]:
        return Variable(name, "ignore", reason='one answer; if empty means no, set blank = "No"')
    found = _infer(name, _with_blanks(column, TICKS[0]))
    return replace(found, blank=TICKS[0], reason="a tick box" if found.clusters else found.reason)


def _is_rating(answers: pd.Series) -> bool:
    """A question may be about "email" or being "up to date" without holding either."""
    if answers.nunique() > min(_LONGEST_RATING, len(answers) / 2):
        return False
    labels = [label for label in map(label_of, answers.unique()) if not is_opt_out(label)]
    if any(character.isdigit() for character in "".join(labels)):
        return all(re.match(r"-?\d\d?($|\W+[^\W\d])", label) for label in labels)
    return bool(in_order(labels))


def _from_numbers(name: str, numbers: np.ndarray) -> Variable:
    numbers, header = numbers[np.isfinite(numbers)], set(words(name))
    if not len(values := np.unique(numbers)):
        return Variable(name, "ignore", reason="no finite number")
    if privacy.is_identifier(name, pd.Series(numbers), len(values)):
        return Variable(name, "identifier", reason="it identifies respondents")
    whole = not (values % 1).any()
    named_code = whole and header and ("code" in header or {"id"} != header <= _CODE_WORDS)
    if not named_code and (doubt := design_doubt(name, numbers)):
        return doubt
    if named_code and len(values) > MAX_INFERRED_LEVELS:
        return Variable(name, "ignore", reason=f"{len(values):,} different codes")
    if named_code or (whole and len(values) == 2):
        return Variable(name, "nominal", reason="numbers that are codes")
    real = ('role = "numeric"', "if not")
    if codes := possible_codes(numbers):
        missing = (f"missing = [{', '.join(codes)}]", "if so")
        return in_doubt(name, f"{', '.join(codes)} may mean no answer", missing, real)
    if privacy.may_be_serial(numbers):
        return in_doubt(name, "it may be an identifier", ('role = "identifier"', "if so"), real)
    cap = _cap(numbers)
    return Variable(name, "numeric", cap=cap, reason="numbers" + ", a few far out" * bool(cap))


def _cap(numbers: np.ndarray) -> tuple[float, float] | None:
    """Limits a whole range beyond the middle 98%, if any value passes them."""
    low = np.quantile(numbers, 0.01, method="higher")
    high = np.quantile(numbers, 0.99, method="lower")
    cap = float(max(2 * low - high, numbers.min())), float(min(2 * high - low, numbers.max()))
    passed = numbers.min() < cap[0] or numbers.max() > cap[1]
    return cap if passed and low < high and len(numbers) >= 20 else None


def _from_labels(name: str, answers: pd.Series, rows: int) -> Variable:
    counts = label_counts(answers)
    declared = isinstance(answers.dtype, pd.CategoricalDtype)
    if len(counts) < 2:
        return Variable(name, "ignore", reason="everyone answers alike")
    commonest = counts.index[:100]
    if commonest.str.fullmatch(_DATE).mean() > 0.9:
        return Variable(name, "ignore", reason="dates or times")
    if not declared and (numeric := _from_written_numbers(name, answers, counts, rows)):
        return numeric
    if multiple := as_multiple(name, counts, rows):
        return multiple
    if np.mean([bool(privacy.CONTACT.search(label)) for label in commonest]) > 0.5:
        return Variable(name, "identifier", reason="it holds addresses or telephone numbers")
    if len(counts) > _LONGEST_RATING and commonest.str.fullmatch(_AMOUNT).mean() > 0.9:
        question = "it holds amounts with units or marks, which must be plain numbers to count"
        return in_doubt(name, question, ('role = "ignore"', "to leave it out"), _NOMINAL)
    if privacy.is_identifier(name, answers, len(counts)):
        return Variable(name, "identifier", reason="it identifies respondents")
    varied = len(counts) >= 8 and len(counts) > len(answers) / 2
    if varied or _TEXT_WORDS & {*words(name)} or (len(counts) > 10 and (counts == 1).mean() > 0.5):
        return Variable(name, "text", reason="free text")
    if len(counts) > MAX_INFERRED_LEVELS:
        reason = f"{len(counts):,} different labels, more than {MAX_INFERRED_LEVELS}"
        return Variable(name, "ignore", reason=reason)
    if doubt := design_doubt(name, None):
        return doubt
    # Levels in the alphabet's order were made from the answers, and may be anyone's own words.
    from_answers = declared and answers.cat.categories.is_monotonic_increasing
    if declared and answers.cat.ordered and not (from_answers and _written_in(counts, rows)):
        spelled = {folded(x): label_of(x) for x in [*answers.cat.categories, *counts.index]}
        opt_outs = tuple(label for label in spelled.values() if is_opt_out(label))
        if len(levels := tuple(x for x in spelled.values() if x not in opt_outs)) > 1:
            reason = "the file gives its order"
            return Variable(name, "ordinal", levels=levels, missing=opt_outs, reason=reason)
    return _from_categories(name, counts, rows)


def _from_written_numbers(
    name: str, answers: pd.Series, counts: pd.Series, rows: int
) -> Variable | None:
    """Numbers in a column of text. A short scale with words in it is left to be ordinal."""
    worded = np.isnan(to_numbers(counts.index.to_series()))
    others = counts[worded]
    if counts.index.str.fullmatch(r"0\d+").any():  # codes, such as postcodes
        return None
    if len(others) and ((~worded).sum() < _LONGEST_RATING or len(others) > len(counts) / 4):
        return None
    found = _from_numbers(name, to_numbers(answers))
    if all(is_opt_out(label) and is_stock_wording(label) for label in others.index):
        return found if found.readings else replace(found, missing=tuple(others.index))
    if not found.measured:
        return found
    return in_doubt(
        name,
        f"among its numbers are {privacy.quoted(others, rows)}",
        ('role = "numeric"', "if those mean no answer"),
        ('aliases = { "WORDS" = 0 }', "to give each a number"),
    )


def _written_in(counts: pd.Series, rows: int) -> list[str]:
    """The private labels that hold words of the respondent's own."""
    private = privacy.is_private(counts, rows)
    common = list(counts.index[~private])
    return [label for label in counts.index[private] if not is_stock_wording(label, common)]


def _from_categories(name: str, counts: pd.Series, rows: int) -> Variable:
    written_in = _written_in(counts, rows)
    labels = sorted(counts.index.difference(written_in), key=folded)
    opt_outs = tuple(label for label in labels if is_opt_out(label))
    scale = [label for label in labels if label not in opt_outs]
    if len(scale) > 2 and not written_in and (order := in_order(scale)):
        reason = "its labels have an order"
        return Variable(name, "ordinal", levels=tuple(order), missing=opt_outs, reason=reason)
    phrases = sum(len(label.split()) > 2 for label in written_in)
    if phrases > 2 or privacy.is_private(counts, rows).all():
        return in_doubt(name, "it may be free text", ('role = "text"', "if so"), _NOMINAL)
    if len(counts) >= 15 and counts.median() < 2 * privacy.FEW_PEOPLE > counts.max() / 3:
        question = f"its {len(counts)} labels, with few rows each, may be names or ids"
        return in_doubt(name, question, ('role = "identifier"', "if so"), _NOMINAL)
    for odd in scale if 3 < len(scale) <= _LONGEST_RATING and not written_in else []:
        if not folded(odd).startswith("other") and in_order([x for x in scale if x != odd]):
            return in_doubt(
                name,
                f"it is a scale but for {odd!r}",
                (f"missing = {json.dumps([odd], ensure_ascii=False)}", "if that means no answer"),
                ("levels = [...]", "with every label in order, if it is on the scale"),
                _NOMINAL,
            )
    reason = "two answers" if len(counts) == 2 else "labels with no evident order"
    return Variable(name, "nominal", reason=reason)
