"""Cutting values into levels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.random.stream import RandomStream, resolve_seed
from pykit.core.threads import run_each
from pykit.spatial.maps.levels.breaks import class_breaks, class_levels, merge_tied_breaks
from pykit.spatial.maps.levels.classes import Grading, values_of

STYLES = ("equal", "quantile", "pretty", "sd", "fisher", "jenks", "fixed")
MAX_CLASSES = 256
MAP_CLASSES = 8
# R's least-squares styles take this many steps for each class and pair of values.
_LEAST_SQUARES = {"fisher": 0.03, "jenks": 13}
_SAMPLED_SHARE = 0.1
_WIDEST_SPAN = 1e150  # beyond this, and its reciprocal, squares leave the range of doubles
_ROUNDING = 1e-13
_MOST_OFFSET = 100  # standard deviations


class _Set(NamedTuple):
    """One set of finite values and how to cut it, as either engine takes it."""

    values: np.ndarray
    classes: int
    limits: np.ndarray | None
    breaks: np.ndarray | None
    sample: np.ndarray | None = None

    @property
    def basis(self) -> np.ndarray:
        return self.values if self.sample is None else self.sample


def _steps_in_r(jobs: list[_Set], style: str, *_: Any) -> float:
    a_pair = _LEAST_SQUARES.get(style, 0)
    return sum(50 * len(job.values) + a_pair * job.classes * len(job.basis) ** 2 for job in jobs)


def _too_offset_for_r(jobs: list[_Set], style: str, *_: Any) -> bool:
    """R's one-pass sums of squares lose the digits of values that vary little for their size."""
    return style in _LEAST_SQUARES and any(
        abs(job.basis.mean()) > _MOST_OFFSET * job.basis.std() for job in jobs if len(job.basis)
    )


def _in_r(
    jobs: list[_Set], style: str, closure: str, merge_ties: bool
) -> list[tuple[np.ndarray, np.ndarray]]:
    sets = [job._asdict() for job in jobs]
    answers = RScript("spatial/grade").call(
        "grade_sets", sets=sets, style=style, closure=closure, merge_ties=merge_ties
    )
    return [(answer["breaks"], answer["levels"]) for answer in answers]


def _natively(
    jobs: list[_Set], style: str, closure: str, merge_ties: bool
) -> list[tuple[np.ndarray, np.ndarray]]:
    def cut(job: _Set) -> tuple[np.ndarray, np.ndarray]:
        breaks = job.breaks
        if breaks is None:
            breaks = class_breaks(job.basis, job.classes, style, job.limits)
        if merge_ties:
            breaks = merge_tied_breaks(breaks, closure)
        return breaks, class_levels(job.values, breaks, closure)

    return run_each(cut, jobs)


GRADE = Method(
    "grade",
    r_engine(_in_r, "classInt", steps=_steps_in_r, may_differ=_too_offset_for_r),
    native_engine(_natively),
)


@GRADE
def grade(
    values: Any,
    classes: int | None = None,
    *,
    style: str | None = None,
    limits: tuple[float, float] | str | None = None,
    breaks: Sequence[float] | np.ndarray | None = None,
    closure: str | None = None,
    merge_ties: bool = True,
    sample_above: int | None = None,
    seed: int | RandomStream | None = None,
    engine: str = "auto",
) -> Grading:
    """Cut values into levels, 1 being the highest, as R's ``classInt::classIntervals`` does.

    Parameters
    ----------
    values : array, surface, or a list of them
        A list is pooled, so that several maps share their breaks. NaN is left ungraded.
    classes : int, optional
        By default Sturges' number, ⌈log₂ n + 1⌉. "pretty" and "sd" take it as a guide. With no
        more distinct values than classes, each distinct value is a class.
    style : {"equal", "quantile", "pretty", "sd", "fisher", "jenks", "fixed"}, optional
        By default "equal", or "fixed" if `breaks` are given. R's default is "quantile".
    limits : (low, high) or "range", optional
        Find the breaks between these; values beyond them join the end levels. With limits,
        "equal" always gives `classes` equal steps. "range" is the values' own range.
    breaks : array of shape (classes + 1,), optional
        Fixed breaks, ascending: R's ``fixedBreaks``.
    closure : {"left", "right"}, optional
        R's ``intervalClosure``. By default "left"; Jenks breaks are always "right".
    merge_ties : bool
        Drop the classes that tied breaks leave no room for. R keeps them.
    sample_above : int, optional
        Find Fisher or Jenks breaks from a sample when there are more distinct values than
        this: R's ``largeN``, 3000 there. By default the breaks are exact.
    seed : int or RandomStream, optional
        For that sample; ``seed=1`` is R's ``set.seed(1)``.
    engine : {"auto", "r", "native"}

    Returns
    -------
    Grading
        With `breaks`, `levels`, `level(v)` and `lower(v)`.

    Notes
    -----
    Native Fisher and Jenks breaks take time in classes × n log n, the rest n log n at most.

    "quantile" takes type 7 quantiles, "pretty" steps of 1, 2 or 5 times a power of ten, and "sd"
    pretty steps of the z-scores. "fisher" is the least-squares partition, cut midway between
    classes, and "jenks" the same, cut at each class's maximum. These two take up to 2·10⁸ classes ×
    distinct values, and "auto" leaves R at 7·10⁹ and 1.5·10⁷ classes × values².

    Constant values give one class. `lower(v)` is the lower threshold of a value's level, and −∞ in
    the bottom level. R's ``findCols`` is ``classes + 1 - levels``.

    References
    ----------
    Fisher (1958), On grouping for maximum homogeneity, JASA 53, 789-798.

    Examples
    --------
    >>> import pykit as pk
    >>> levels = pk.grade([950, 3200, 4000], classes=12, limits=(900, 3600))
    >>> levels.level(3200), float(levels.lower(3200))
    (2, 3150.0)
    >>> pk.grade([1, 2, 3, 10, 11, 30], classes=3, style="fisher").breaks
    array([ 1. ,  6.5, 20.5, 30. ])
    """
    return grade_batch(
        [values],
        classes,
        style=style,
        limits=limits,
        breaks=breaks,
        closure=closure,
        merge_ties=merge_ties,
        sample_above=sample_above,
        seed=seed,
        engine=engine,
    )[0]


def grade_batch(
    sets: Iterable[Any],
    classes: int | None = None,
    *,
    style: str | None = None,
    limits: tuple[float, float] | str | None = None,
    breaks: Sequence[float] | np.ndarray | None = None,
    closure: str | None = None,
    merge_ties: bool = True,
    sample_above: int | None = None,
    seed: int | RandomStream | None = None,
    engine: str = "auto",
) -> list[Grading]:
    """`grade` for each of `sets`, in one call to the engine."""
    style = one_of("style", style or ("equal" if breaks is None else "fixed"), STYLES)
    closure = _closure(closure, style)
    if classes is not None:
        classes = whole("classes", classes, maximum=MAX_CLASSES)
    fixed = _fixed_breaks(breaks, style, classes, limits)
    arrays = [floats("values", values_of(values), ndim=None, missing=True) for values in sets]
    jobs = [_guarded(_describe(array, classes, limits, fixed), style) for array in arrays]
    recorded_seed = None
    if sample_above is not None and style in _LEAST_SQUARES:
        stream, recorded_seed = resolve_seed(seed)
        largest = whole("sample_above", sample_above, minimum=2)
        jobs = [job._replace(sample=_sample(job.values, largest, stream)) for job in jobs]

    answers, ran = GRADE.run(engine, jobs, style, closure, merge_ties)
    return [
        Grading(
            breaks=found,
            closure=closure,
            levels=_in_place(levels, array),
            requested=job.classes,
            **ran.record(
                classes=job.classes,
                style=style,
                limits=None if job.limits is None else tuple(job.limits.tolist()),
                closure=closure,
                merge_ties=merge_ties,
                sample_above=sample_above,
                seed=recorded_seed,
            ),
        )
        for array, job, (found, levels) in zip(arrays, jobs, answers, strict=True)
    ]


def grading_for(
    values: np.ndarray, grading: Grading | None, classes: int | None, style: str | None, engine: str
) -> Grading:
    """The grading that a map was given, or one made for it: about eight pretty classes."""
    if grading is None:
        classes = MAP_CLASSES if classes is None else classes
        # An infinite ratio sets no break, and joins an end level.
        finite = np.where(np.isinf(values), np.nan, values)
        return grade(finite, classes, style=style or "pretty", engine=engine)
    if not isinstance(grading, Grading):
        raise InputError(f"grading must come from grade, got {grading!r}; or give classes=")
    if classes is not None or style is not None:
        raise InputError("give grading, or classes and style, not both")
    return grading


def _closure(closure: str | None, style: str) -> str:
    if closure is None:
        return "right" if style == "jenks" else "left"
    if one_of("closure", closure, ("left", "right")) == "left" and style == "jenks":
        raise InputError(
            'Jenks breaks are class maxima, so closure must be "right"; '
            'style="fisher" gives the same classes with either closure'
        )
    return closure


def _fixed_breaks(breaks: Any, style: str, classes: int | None, limits: Any) -> np.ndarray | None:
    if (breaks is None) == (style == "fixed"):
        raise InputError(f'breaks and style="fixed" go together; got style={style!r}')
    if breaks is None:
        return None
    if limits is not None:
        raise InputError("give breaks or limits, not both")
    fixed = np.array(values_of(breaks))
    if fixed.ndim != 1 or not 2 <= len(fixed) <= MAX_CLASSES + 1:
        raise InputError(f"breaks must be 2 to {MAX_CLASSES + 1} numbers, got shape {fixed.shape}")
    if not (fixed[1:] >= fixed[:-1]).all() or np.isinf(fixed[1:-1]).any():
        raise InputError(f"breaks must ascend, and only the ends may be infinite; got {fixed}")
    if classes not in (None, len(fixed) - 1):
        raise InputError(f"classes={classes} needs {classes + 1} breaks, got {len(fixed)}")
    return fixed


def _describe(
    array: np.ndarray, classes: int | None, limits: Any, fixed: np.ndarray | None
) -> _Set:
    missing = np.isnan(array)
    values = array[~missing] if missing.any() else array.ravel()
    if fixed is not None:
        return _Set(values, len(fixed) - 1, None, fixed)
    if not len(values) and (limits is None or isinstance(limits, str)):
        raise InputError("values holds no number to grade; give some, or limits or breaks")
    if isinstance(limits, str):
        one_of("limits", limits, ("range",))
        limits = np.array([values.min(), values.max()])
    elif limits is not None:
        limits = floats("limits", limits)
        if len(limits) != 2 or limits[0] >= limits[1]:
            raise InputError(f"limits must be (low, high) with low below high, got {limits}")
    return _Set(values, classes or math.ceil(math.log2(len(values) or 1) + 1), limits, None)


def _guarded(job: _Set, style: str) -> _Set:
    """Refuse a range that the arithmetic cannot take; one lost in rounding has no pretty breaks."""
    if job.breaks is not None:
        return job
    ends = np.array([job.values.min(), job.values.max()]) if job.limits is None else job.limits
    span = float(ends[1]) - float(ends[0])
    if span > _WIDEST_SPAN or (0 < span < 1 / _WIDEST_SPAN and style not in ("equal", "quantile")):
        raise InputError(f"values span {span:g}, too extreme for {style} breaks; rescale them")
    if style == "pretty" and span < _ROUNDING * np.abs(ends).max():
        return job._replace(breaks=ends.copy())
    return job


def _sample(values: np.ndarray, largest: int, stream: RandomStream) -> np.ndarray | None:
    distinct = len(np.unique(values))
    if distinct <= largest:
        return None
    drawn = stream.sample(len(values), min(math.ceil(_SAMPLED_SHARE * distinct), largest))
    return np.concatenate([[values.min(), values.max()], values[drawn]])


def _in_place(levels: np.ndarray, array: np.ndarray) -> np.ndarray:
    """The levels of the finite values, laid out as `array` with 0 for the missing ones."""
    if len(levels) == array.size:
        return levels.astype(np.int16).reshape(array.shape)
    placed = np.zeros(array.shape, np.int16)
    placed[~np.isnan(array)] = levels
    return placed
