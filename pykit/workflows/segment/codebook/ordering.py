"""Telling whether text labels have an order, such as Low, Average and High, and which opt out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pykit.workflows.segment.codebook.privacy import CONTACT
from pykit.workflows.segment.codebook.spec import folded

# Each scale lists its ranks from the lowest, with a rank's synonyms between bars.
_SCALES = [
    {word: rank for rank, synonyms in enumerate(scale.split(", ")) for word in synonyms.split("|")}
    for scale in (
        "none|no, very low|too low|lowest, low|lower|低, below average|lower middle|"
        "medium low, average|medium|moderate|middle|mid|normal|ok|中, above average|upper middle|"
        "medium high, high|higher|upper|高, very high|too high|highest",
        "terrible, very poor|very bad|很差, poor|bad|差, fair|neutral|average|ok|一般, good|好, "
        "very good|很好, excellent",
        "not at all important|very unimportant, not important|unimportant, slightly important, "
        "neutral, somewhat important|moderately important, important, very important, "
        "extremely important",
        "not at all, slightly|a little, somewhat|moderately, very|a lot, extremely",
        "never|从不, almost never|hardly ever|very rarely, rarely|seldom|很少, "
        "occasionally|once in a while, sometimes|some of the time|有时, about half the time, "
        "fairly often|quite often, often|frequently|经常, very often|very frequently, "
        "usually|most of the time, almost always|nearly always, always|all the time|总是",
        "definitely not|definitely no, probably not|probably no, might or might not|maybe, "
        "probably|probably yes, definitely|definitely yes",
        "none at all|none, a little, some|a moderate amount, a lot, a great deal",
        "never, yearly|annually, quarterly, monthly, fortnightly, weekly, daily",
        "very small, small, medium, large|big, very large",
    )
]
# A two-sided scale is a stem, such as "agree", with a word for its strength and perhaps a denial.
_STRENGTHS = {
    word: strength
    for strength, synonyms in enumerate(
        (
            "slightly|a little|有点",
            "somewhat|tend to|fairly|rather|partly|moderately|比较|较|太|基本",
            "mostly|quite",
            "",
            "very|much|很",
            "strongly|非常|十分",
            "completely|totally|extremely|definitely|完全",
        ),
        start=1,
    )
    for word in synonyms.split("|")
}
_STEM = re.compile(
    r"(dis|un|in|not |不)?(?:agree|satisfied|likely|important|happy|comfortable|interested|easy|"
    r"useful|helpful|confident|concerned|familiar|safe|effective|clear|good|better|positive|"
    r"support|approve|同意|满意|重要|符合)|(difficult|hard|bad|poor|worse|negative|oppose)"
)
_MIDDLE = re.compile(r"neutral|undecided|neither.*|(about )?the same|一般|中立|不确定")
_SIGNS = {"+" * n: n for n in (1, 2, 3)} | {"-" * n: -n for n in (1, 2, 3)}
_SIGNS |= dict.fromkeys(("0", "o", "=", "+/-", "-/+", "+-", "±"), 0)
_OPT_OUT = re.compile(
    r"(-?\d+\W+)?(i(.?d| would| am|.?m)? )?((don.?t|do not|can.?t|cannot) "
    r"(know|say|remember|recall|tell|choose|use|have|want to|wish to)\b.*|"
    r"(prefer|rather|choose) (not|to keep)\b.*|declined?\b.*|(does ?n.?t|does not) apply.*|"
    r"(have ?n.?t|have not|have never|never) (used|tried|heard)\b.*|not sure.*|unsure|unknown|"
    r"refused?|skipped|missing|no (answer|opinion|response|idea|comment)|n/?a|dk|"
    r"not (applicable|stated|asked|answered|relevant)\b.*|keine angabe|weiss nicht|"
    r"(je )?ne sais pas|no sabe.*|不知道|不适用|拒答|不清楚)"
)
_NUMBERED = re.compile(r"(\d\d?)(?:\s*[-–=.:)]?\s*(\D+))?")
# Education is spelled in too many ways for whole labels. The first pattern that matches wins.
_EDUCATION = (
    (7, r"doctor|ph ?d|博士"),
    (6, r"master|postgrad|^graduate|硕士|研究生"),
    (5, r"bachelor|undergrad|universit|本科"),
    (4, r"college|diploma|associate|vocational|tertiary|大专"),
    (2, r"middle school|junior high|less than high|初中"),
    (3, r"high school|secondary|高中"),
    (1, r"primary|elementary|小学"),
    (0, r"^none$|no formal|no school"),
)
_NUMBER = re.compile(r"(\d+(?:[,' ]\d{3}(?!\d))*(?:\.\d+)?)\s*(k\b|m\b|million|万)?")
_MULTIPLES = {"k": 1e3, "m": 1e6, "million": 1e6, "万": 1e4}
_BELOW = re.compile(r"<|≤|under|below|less|fewer|younger|up to|以下")
_ABOVE = re.compile(r">|≥|\+|over|above|more|older|plus|以上")
_BAND_WORDS = re.compile(
    rf"{_BELOW.pattern}|{_ABOVE.pattern}|than|to|or|and|years?|yrs?|old|aged?|months?|times?|"
    r"tier|level|grade|stars?|post|after|before|st|nd|rd|th|yuan|usd|eur|rmb|岁|元|后|[\W_]"
)
_STOCK_WORDS = set(
    re.findall(
        r"[^\W\d_]+",
        " ".join([*(word for scale in _SCALES for word in scale), *_STRENGTHS]).casefold()
        + " ".join(p.pattern for p in (_STEM, _MIDDLE, _OPT_OUT, _BAND_WORDS)).replace(r"\b", " ")
        + " ".join(pattern for _, pattern in _EDUCATION)
        + " don doesn nor it me secret degree phd doctorate university postgraduate undergraduate"
        + " years times months refuse decline k m 万 及 o",
    )
)


def is_opt_out(label: object) -> bool:
    """Whether the label says that there is no answer, as "Prefer not to say" does."""
    return bool(_OPT_OUT.fullmatch(folded(label)))


def is_stock_wording(label: str, others: Sequence[str] = ()) -> bool:
    """Whether the label has only the words of scales or of `others`, so no one's own words."""
    known = _STOCK_WORDS | set(re.findall(r"[^\W\d_]+", folded(" ".join(others))))
    pieces = re.findall(r"[^\W\d_]+", _STEM.sub(" ", folded(label)))
    return set(pieces) <= known and not CONTACT.search(label)


def in_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from lowest to highest, or None if they have no evident order."""
    plain = [folded(label) for label in labels]
    numbered = [match for label in plain if (match := _NUMBERED.fullmatch(label))]
    points: list[int | None] = [None]
    wordings = plain
    if len(numbered) == len(plain):
        wordings = [match[2] or "" for match in numbered]
        if "" in wordings:  # as in "1 Not at all", "2", "3"; "1 North", "2 South" has no order
            points = [int(match[1]) for match in numbered]
    words = [re.sub(r"[\W_]+", " ", label).strip() for label in wordings]
    rankings: list[Sequence[object]] = [
        [_SIGNS.get(re.sub("[−–]", "-", label.replace(" ", ""))) for label in plain],
        _by_number(plain),
        points,
        [_two_sided(label) for label in words],
        *([scale.get(label) for label in words] for scale in _SCALES),
        [next((r for r, p in _EDUCATION if re.search(p, label)), None) for label in words],
    ]
    for ranks in rankings:
        if None not in ranks and len(set(ranks)) == len(labels):
            return [label for _, label in sorted(zip(ranks, labels, strict=True))]
    return None


def _two_sided(label: str) -> int | None:
    if _MIDDLE.fullmatch(label):
        return 0
    label = label.replace("不太", "太不")
    if not (stem := _STEM.search(label)):
        return None
    strength = _STRENGTHS.get(_STEM.sub("", label).strip())
    return strength and (-strength if stem[1] or stem[2] else strength)


def _by_number(labels: list[str]) -> Sequence[tuple[float, int] | None]:
    """Bands such as "under 25", "26-30" and "Tier 2" have an order; "Cat_4" has none."""
    numbers = [_numbers(label) for label in labels]
    ranges = sum(len(found) == 2 and found[0] < found[1] for found in numbers)
    ranks: list[tuple[float, int] | None] = []
    for label, found in zip(labels, numbers, strict=True):
        other_words = _BAND_WORDS.sub("", _NUMBER.sub("", re.sub(r"(?<=\d)'?s\b", "", label)))
        if label == "none":
            ranks.append((0, -1))
        elif not found or (other_words and 2 * ranges < len(labels) - 1):
            ranks.append(None)
        elif len(found) == 1 and _BELOW.search(label):
            ranks.append((found[0], -1))
        else:
            ranks.append((found[0], 1 if len(found) > 1 or _ABOVE.search(label) else 0))
    return ranks


def _numbers(label: str) -> list[float]:
    found = _NUMBER.findall(label)
    values = [float(re.sub("[,' ]", "", digits)) for digits, _ in found]
    multiples = [_MULTIPLES.get(unit, 1.0) for _, unit in found]
    if len(found) == 2 and not found[0][1] and values[0] < values[1]:  # as in "50-100k"
        multiples[0] = multiples[1]
    signs = [-1 if label.startswith("-") and not at else 1 for at in range(len(found))]
    return [v * m * sign for v, m, sign in zip(values, multiples, signs, strict=True)]
