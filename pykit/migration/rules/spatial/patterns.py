"""Windows and point patterns: making them, and taking them apart."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax, is_call, word
from pykit.migration.rules.base.operators import negation, where_true
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import given, pattern, spatstat, window
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, NoRule, as_list, is_, literal, starred
from pykit.migration.translate.names import base, np, pd, pk, py
from pykit.migration.translate.scope import named, translate, value

kinds.CLASSES_MADE |= dict.fromkeys(
    ("pattern_table", "pixel_table", "curve_table"), ("data.frame",)
)
kinds.CLASSES_MADE |= {"marks": ("data.frame",), "quadrat_table": ("table",)}


@spatstat("owin")
def owin(
    xrange: Code | None = None,
    yrange: Code | None = None,
    *,
    poly: Code | None = None,
    unitname: Code | None = None,
) -> Code:
    ranges = [as_list(ends) for ends in (xrange, yrange) if ends is not None]
    if xrange is None and yrange is not None:
        ranges.insert(0, [0, 1])
    return base.owin(*ranges, poly=given(poly), unit=as_list(unitname))


@spatstat("square unit.square")
def square(r: Code | None = None, unitname: Code | None = None) -> Code:
    return base.square_window(1 if r is None else as_list(r), unit=as_list(unitname))


@spatstat("disc")
def disc(radius: Code | int = 1, centre: Code | None = None, *, npoly: Code | None = None) -> Code:
    return base.disc_window(radius, centre=as_list(centre), corners=npoly)


@spatstat("ellipse")
def ellipse(a: Code, b: Code, centre: Code | None = None, *, npoly: Code | None = None) -> Code:
    return base.disc_window((a, b), centre=as_list(centre), corners=npoly)


@spatstat("Window as.owin domain")
def window_of(X: Code) -> Code | None:
    """Not of an image, whose window is a mask in R."""
    return None if is_a(X, "Surface") else window(X)


@spatstat("ppp")
def ppp(
    x: Code,
    y: Code,
    xrange: Code | None = None,
    yrange: Code | None = None,
    *,
    poly: Code | None = None,
    unitname: Code | None = None,
    window: Code | None = None,
    marks: Code | None = None,
    checkdup: Code | None = None,
) -> Code:
    if window is None and any(part is not None for part in (xrange, yrange, poly, unitname)):
        window = owin(xrange, yrange, poly=poly, unitname=unitname)
    return base.point_pattern(x, y, *([] if window is None else [window]), marks=given(marks))


@spatstat("as.ppp")
def as_ppp(X: Code, W: Code | None = None) -> Code:
    return base.as_pattern(X, *([] if W is None else [as_list(W)]))


@spatstat("methods::as")
def as_class(object: Code, Class: Code) -> Code | None:
    return object if is_a(object, "Points") and literal(Class) == "ppp" else None


@spatstat("superimpose")
def superimpose(*patterns: Code, **types: Code) -> Code | None:
    if len(patterns) == 1 and not types and kinds.is_list(patterns[0]):
        return pk.superimpose(starred(patterns[0]))
    if "W" in types or bool(patterns) == bool(types):
        return None
    return pk.superimpose(*map(pattern, patterns), **{n: pattern(x) for n, x in types.items()})


@spatstat("rescale")
def rescale(X: Code, s: Code | None = None, unitname: Code | None = None) -> Code | None:
    if kinds.is_known(X) and not is_a(X, "Points", "Window", "Surface"):
        return None
    return X.rescaled(*([] if s is None else [s]), unit=as_list(unitname))


@spatstat("base::split split.ppp")
def split(x: Code, f: Code | None = None) -> Code | None:
    if not is_a(x, "Points") or not (f is None or kinds.is_factor(f) or kinds.is_string(f)):
        return None
    return x.split(*([] if f is None else [f]))


@spatstat("base::[")
def subset(x: Code, i: Code) -> Code | None:
    if not is_a(x, "Points") or kinds.is_frame(i) or is_a(i, "Surface"):
        return None
    return x.within(i) if is_a(i, "Window") else base.take_points(x, i)


@spatstat("base::subset subset.ppp")
def subset_by(x: Code, subset: Syntax | None = None, select: Syntax | None = None) -> Code | None:
    if not is_a(x, "Points"):
        return None
    x = named(x, "pattern")
    columns = {"x": x.x, "y": x.y, "marks": x.marks}
    if kinds.is_frame(x.marks):
        columns = {name: x.marks[name] for name in value(x).marks} | columns
    if select is not None:
        picked = select.operands if is_call(select, "c") else [select]  # type: ignore[attr-defined]
        names = [word(name) for name in picked]
        if not (kinds.is_frame(x.marks) and set(names) <= set(value(x).marks)):
            raise NoRule("its rule selects only columns of the marks, by name")
        x = x.with_marks(x.marks[names])
    return x if subset is None else x.select(where_true(translate(subset, **columns)))


@spatstat("base::cut cut.ppp")
def cut_marks(x: Code, *, breaks: Code, labels: Code | None = None) -> Code | None:
    if not is_a(x, "Points") or not kinds.is_array(x.marks):
        return None
    x = named(x, "pattern")
    return x.with_marks(base.cut(x.marks, breaks, labels=labels))


@spatstat("shift")
def shift(X: Code, vec: Code) -> Code | None:
    fits = is_a(X, "Points", "Window") and kinds.is_array(vec)
    return base.moved(X, as_list(vec)) if fits else None


@spatstat("rotate")
def rotate(X: Code, angle: Code | None = None) -> Code | None:
    turn = np.pi / 2 if angle is None else angle
    return base.moved(X, angle=turn) if is_a(X, "Points", "Window") else None


@spatstat("centroid.owin")
def centroid(w: Code) -> Any:
    middle = named(window(w).geometry.centroid, "centroid")
    return {"x": middle.x, "y": middle.y}


@spatstat("marks<- setmarks %mark%")
def set_marks(x: Code, value: Code) -> Code:
    return pattern(x).with_marks(value)


@spatstat("Window<-")
def set_window(X: Code, value: Code) -> Code:
    return pattern(X).within(window(value))


@spatstat("unitname<-")
def set_unit(x: Code, value: Code) -> Code | None:
    return base.with_unit(x, as_list(value)) if is_a(x, "Points", "Window") else None


@spatstat("inside.owin")
def inside(x: Code, y: Code | None = None, w: Code | None = None) -> Code | None:
    if w is None or not (y is not None or is_a(x, "Points")):
        return None
    return window(w).contains(*((x.x, x.y) if y is None else (x, y)))


@spatstat("intensity")
def intensity(X: Code, *, weights: Code | None = None) -> Code | None:
    if weights is not None:  # which may be negative
        fits = is_a(X, "Points") and kinds.is_vector(weights) and not kinds.is_factor(X.marks)
        return np.asarray(weights).sum() / X.window.area if fits else None
    if is_a(X, "QuadratCounts"):
        return base.quadrat_table(X, "intensity")
    return pattern(X).intensity


def _of_one(names: str, translation: Callable[[Code], Any], only: str | None = None) -> None:
    """For a function of one argument, which for a generic must be of the class `only`."""

    def by_x(x: Code) -> Any:
        return translation(x) if only is None or is_a(x, only) else None

    spatstat(names)(by_x)
    spatstat(names)(lambda X: by_x(X))


_of_one("npoints", lambda x: py.len(pattern(x)))
_of_one("coords", lambda x: base.pattern_table(pattern(x))[["x", "y"]])
_of_one("marks", lambda x: pattern(x).marks)
_of_one("unmark", lambda x: pattern(x).with_marks(NONE))
_of_one("area area.owin volume", lambda x: window(x).area)
_of_one("perimeter", lambda x: window(x).geometry.length)
_of_one("diameter", lambda x: window(x).diameter)
_of_one("Frame as.rectangle", base.frame_of)
_of_one("convexhull", base.convex_hull, "Points")
_of_one("sidelengths", lambda x: np.array(window(x).sides))
_of_one("is.marked", lambda x: negation(is_(pattern(x).marks, None)))
_of_one("is.multitype", lambda x: py.isinstance(pattern(x).marks, pd.Categorical))
_of_one("multiplicity", base.copies_of, "Points")
_of_one("pairdist", base.distances_between, "Points")
_of_one("unitname", lambda x: window(x).unit)
_of_one("bdist.points", lambda x: pattern(x).window.to_edge(x.x, x.y))
_of_one("base::as.data.frame base::data.frame", base.pattern_table, "Points")
_of_one("base::duplicated", lambda x: base.pattern_table(x).duplicated().to_numpy(), "Points")
_of_one("base::unique", lambda x: x.select(~base.pattern_table(x).duplicated()), "Points")
_of_one("base::anyDuplicated", lambda x: base.pattern_table(x).duplicated().any(), "Points")
spatstat("crossdist")(lambda X, Y: base.distances_between(pattern(X), pattern(Y)))
