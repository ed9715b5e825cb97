"""Suggesting the right spelling of a mistyped, or R's, argument or choice."""

from __future__ import annotations

import difflib
import functools
import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pykit.core.progress import as_task

_ORIGINALS: dict[int, tuple[Any, Callable[..., Any]]] = {}
# Names in R or SciPy that look nothing like pykit's, in lower case and without punctuation.
# The first counterpart that the call allows is suggested.
_COUNTERPARTS = {
    "center": ("centre", "k"),
    "centers": ("k", "centre"),
    "centres": ("k", "centre"),
    "nclusters": ("k",),
    "itermax": ("max_iter",),
    "maxit": ("max_iter",),
    "nsim": ("simulations",),
    "nrank": ("rank",),
    "rinterval": ("interval",),
    "ninit": ("nstart",),
    "randomstate": ("seed",),
    "rngr": ("generator",),
    "diss": ("metric",),
    "method": ("metric", "algorithm", "style"),
    "linkage": ("method",),
    "doswap": ("swap",),
    "minpts": ("min_points",),
    "minsamples": ("min_points",),
    "h": ("height",),
    "n": ("classes",),
    "dimyx": ("shape",),
    "eps": ("cell",),
    "gridsize": ("shape",),
    "bandwidth": ("sigma", "H"),
    "bw": ("sigma", "H"),
    "diggle": ("edge",),
    "w": ("weights",),
    "evalpoints": ("at",),
    "xmin": ("bounds",),
    "xmax": ("bounds",),
    "intervalclosure": ("closure",),
    "cmap": ("palette",),
    "hpi": ("plugin",),
    "hns": ("normal",),
    "ripley": ("isotropic",),
    "ward": ("ward.D2",),
    "cityblock": ("manhattan",),
}


def suggestion(given: Any, allowed: Iterable[str]) -> str:
    """``. Did you mean 'k'?``, to end a message with, or nothing if no allowed name is near."""
    by_spelling = {_plain(name): name for name in allowed}
    spelling = _plain(str(given))
    near = difflib.get_close_matches(spelling, by_spelling, n=1, cutoff=0.7)
    # R takes the start of a name, and puts a family before it, as in bw.CvL.
    begun = [other for other in by_spelling if len(spelling) > 2 and other.startswith(spelling)]
    ending = _plain(str(given).rpartition(".")[2])
    guesses = [spelling, *map(_plain, _COUNTERPARTS.get(spelling, ())), ending, *near, *begun]
    best = next((by_spelling[guess] for guess in guesses if guess in by_spelling), None)
    return "" if best is None else f". Did you mean {best!r}?"


def suggesting(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with a suggestion in its TypeError for an unknown keyword."""
    if getattr(function, "suggests_spelling", False):
        return function

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError:
            spec = inspect.getfullargspec(inspect.unwrap(function))
            if not spec.varkw:
                known = [n for n in (*spec.args, *spec.kwonlyargs) if n not in ("self", "cls")]
                refuse_unknown(function.__qualname__, kwargs, known)
            raise

    call.suggests_spelling = True  # type: ignore[attr-defined]
    return call


def refuse_unknown(function: str, keywords: Iterable[str], known: Sequence[str]) -> None:
    for name in keywords:
        if name not in known:
            hint = suggestion(name, known) or f". It takes {', '.join(known) or 'none'}"
            message = f"{function}() got an unexpected keyword argument {name!r}{hint}"
            raise TypeError(message) from None


def suggest_in_methods(cls: type) -> None:
    """Apply `suggesting` to the constructor and the public methods that a class defines."""
    for name, member in list(vars(cls).items()):
        if name.startswith("_") and name != "__init__":
            continue
        if isinstance(member, classmethod | staticmethod):
            setattr(cls, name, type(member)(suggesting(member.__func__)))
        elif inspect.isfunction(member):
            setattr(cls, name, suggesting(member))


def exported(value: Any, name: str) -> Any:
    """What ``pykit.<name>`` is: `value`, with suggestions, and progress if it is a function."""
    if inspect.isclass(value):
        suggest_in_methods(value)
    elif inspect.isfunction(value):
        wrapped = as_task(suggesting(value), name)
        # Pickle finds a function by these two.
        wrapped.__module__, wrapped.__qualname__ = "pykit", name
        _ORIGINALS[id(wrapped)] = wrapped, value
        return wrapped
    return value


def original(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function behind one that `exported` made; any other, itself."""
    return _ORIGINALS.get(id(function), (None, function))[1]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
