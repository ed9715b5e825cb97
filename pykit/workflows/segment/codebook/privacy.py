"""Keeping what could identify a respondent out of every output."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from pykit.io.columns import words
from pykit.report.words import counted
from pykit.workflows.segment.codebook.spec import listing

# The level that stands for all the answers that are not quoted.
RARE = "(rare answers)"
FEW_PEOPLE, FEW_SHARE = 5, 0.05

# An e-mail, web or IP address, a UUID or a telephone number.
CONTACT = re.compile(
    r"\S@\S+\.\w|https?://|www\.|\b\d{1,3}(\.\d{1,3}){3}\b(?<!\.000)|\b[0-9a-f]{8}-[0-9a-f]{4}-|"
    r"\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|\b\d{3}-0\d{3}\b|^(\+|0)\d[\d ()-]{7,}$|\d{10}",
    re.IGNORECASE,
)
_ID_WORDS = {"id", "uuid", "guid", "key", "serial", "编号", "序号"}
PEOPLE = {"respondent", "resp", "customer", "user", "person", "case", "record", "row", "member"}
_PERSONAL = {"email", "mail", "phone", "telephone", "address", "name", "ip", "姓名", "电话"}
_OF_A_PERSON = PEOPLE | {"first", "last", "full", "e", "mobile", "home", "number", "no", "nr"}
_ID_ENDING = re.compile(
    r"(^(respondent|resp|customer|user|case|p|u)id|\b(no|nr|number|code|ref)|编号|号码)$"
)


def is_private(counts: pd.Series, rows: int) -> pd.Series:
    """For each label, whether very few of `rows` people gave it or it is a way to reach one."""
    few = (counts == 1) | (counts < min(FEW_PEOPLE, FEW_SHARE * rows))
    return few | np.array([bool(CONTACT.search(label)) for label in counts.index], bool)


def quoted(counts: pd.Series, rows: int) -> str:
    """The labels for a message, with the private ones only counted."""
    private = is_private(counts, rows)
    rare = f"{counted(private.sum(), 'rare answer')}, not quoted"
    parts = [listing(counts.index[~private], 20), rare]
    return "; ".join(filter(None, parts[: 1 + private.any()]))


def is_named_personal(name: str) -> bool:
    header, named = set(words(name)), _ID_WORDS | _PERSONAL | {"index"}
    return bool(header & named) and header <= named | _OF_A_PERSON


def is_identifier(name: str, answers: pd.Series, distinct: int) -> bool:
    """Whether nearly every row has a code of its own."""
    if distinct <= 0.9 * len(answers) or (answers.dtype.kind == "f" and (answers % 1).any()):
        return False
    header = words(name)
    if _ID_WORDS & {*header} or {*header} <= _OF_A_PERSON or _ID_ENDING.search(" ".join(header)):
        return True
    if answers.dtype.kind not in "iuf":
        return distinct >= 8 and not answers.head(100).astype(str).str.contains(" ").any()
    low, high = float(answers.min()), float(answers.max())
    counts_rows = low in (0, 1) and high - low + 1 == distinct and answers.is_monotonic_increasing
    is_dense = distinct >= 30 and high - low < 2 * distinct
    is_long = distinct >= 20 and low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return distinct == len(answers) and (counts_rows or is_dense or is_long)


def may_be_serial(numbers: np.ndarray) -> bool:
    """Whole numbers that rise with every row, or long ones of one length that are not round."""
    if (numbers % 1).any() or numbers.min() < 0:
        return False
    same_length = len(f"{numbers.min():.0f}") == len(f"{numbers.max():.0f}")
    long = numbers.min() >= 1e6 and same_length and (numbers % 10).any()
    return bool(long or (len(numbers) >= 20 and (np.diff(numbers) > 0).all()))
