"""A fault in any one quantity of a native result is `different`, whatever excuse applies."""

from dataclasses import fields, replace

import numpy as np
import pytest

import pykit as pk
from pykit.parity.verdicts import judge, worst

pytestmark = pytest.mark.r
XY = np.random.default_rng(1).normal(500, 100, (600, 2))
RATINGS = np.random.default_rng(5).integers(1, 6, size=(100, 4))
CHECKS = {
    "a tie": lambda: pk.crosscheck(pk.kmedoids, RATINGS, 3, metric="manhattan"),
    "a known defect": lambda: pk.crosscheck(
        pk.ks_kde,
        pk.r.data("quakes")[["long", "lat"]],
        H=np.eye(2),
        binned=True,
        engines=["r", "native"],
    ),
    "kmeans": lambda: pk.crosscheck(pk.kmeans, XY, 3, seed=1),
    "hclust": lambda: pk.crosscheck(pk.hclust, XY[:50]),
    "kde": lambda: pk.crosscheck(pk.kde, pk.Points(XY), sigma=40, cell=50),
}
EXCUSED = {"a tie": "tie", "a known defect": "known-defect"}


def corrupted(quantity):
    values = np.array(quantity.values)
    if quantity.kind == "labels":
        return np.random.default_rng(0).permutation(values)
    at = np.nanargmax(np.abs(values))
    values.flat[at] = values.flat[at] * 1.0001 if values.dtype.kind == "f" else values.flat[at] - 1
    return values if values.ndim else values.item()


@pytest.mark.parametrize("name", CHECKS)
def test_each_corrupted_or_missing_quantity_is_different(name):
    check = CHECKS[name]()
    assert check.verdict == EXCUSED[name] if name in EXCUSED else check.ok
    native = check.results["native"]
    stored = {field.name for field in fields(native)}  # the rest are computed from these
    for engine in check.results.keys() - {"native"}:
        theirs = check.results[engine].quantities()
        for part, quantity in native.quantities().items():
            faulty = replace(native, **{part: corrupted(quantity)}) if part in stored else None
            fewer = {other: theirs[other] for other in theirs if other != part}
            for ours, other in [(native, fewer), *([(faulty, theirs)] if faulty else [])]:
                found = judge(ours, engine, other)
                assert worst(f.verdict for f in found) == "different", (engine, part)
