"""Trying each cause on each difference."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from pykit.parity.findings import Finding
from pykit.parity.hints import arrays, conventions, objects
from pykit.parity.hints.case import Case, Data
from pykit.parity.pairs.registry import is_r_object

# The first that is shown wins, so the ones that chance is least likely to meet come first.
_OF_OBJECTS = (
    objects.pooled_or_welch,
    objects.continuity_correction,
    objects.sums_of_squares,
    objects.other_coding,
    objects.t_or_normal,
    objects.observed_information,
    objects.uncentred_r_squared,
    objects.default_penalty,
    objects.scaled_components,
)
_OF_ARRAYS = (
    arrays.reference_level,
    arrays.other_levels,
    arrays.counting_from_zero,
    arrays.flipped_sign,
    arrays.n_or_one_less,
    arrays.another_order,
    arrays.single_precision,
    conventions.two_sample_options,
    conventions.quantile_type,
    arrays.rounding,
    arrays.skipped_missing,
    arrays.other_labels,
)
_MOST_TRIED = 50


def explain(findings: list[Finding], data: Any) -> list[str]:
    """Each cause once, after the quantities that show it."""
    different = [finding for finding in findings if finding.verdict == "different"]
    agreed = [f.sides[1].array for f in findings if f.sides and f.verdict != "different"]
    sources = Data([data, *agreed])
    of_owners: dict[int, str | None] = {}
    shown: dict[str, list[str]] = {}
    # A cause is tried on values that it may not suit.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        for finding in different[:_MOST_TRIED]:
            owners = finding.owners
            if owners and id(owners[0]) not in of_owners:
                of_owners[id(owners[0])] = _of_owners(*owners)
            if owners and (hint := of_owners[id(owners[0])]):
                shown.setdefault(hint, [])
            elif finding.sides and finding.sides[0].array.size and finding.sides[1].array.size:
                case = Case(finding, *finding.sides, sources)
                if hint := next(filter(None, (cause(case) for cause in _OF_ARRAYS)), None):
                    shown.setdefault(hint, []).append(finding.quantity)
    return [
        f"{', '.join(names)}: {hint}" if names and names != ["value"] else hint
        for hint, names in shown.items()
    ]


def _of_owners(ours: Any, theirs: Any) -> str | None:
    if is_r_object(ours):
        return None  # the advice is for Python's side, given first
    pair = objects.Objects(ours, theirs)
    found = next(filter(None, (cause(pair) for cause in _OF_OBJECTS)), None)
    return found or arrays.another_row_order(ours, theirs)
