"""Reading and writing spec.toml."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from pykit.core.errors import InputError
from pykit.workflows.segment.codebook.spec import SPEC_VERSION, Spec, parse_spec

_GUIDE = """\
# How pykit read this survey. Edit it, then give it as the spec of another run.
#
# Each [variables.NAME] may have:
#   role = "numeric"         or ordinal, nominal, multiple, weight, identifier, text, ignore
#   cluster = false          describe the segments by it, but do not make them from it
#   tier = 2                 its priority; a layered run splits by tier 1, then by the rest
#   weight = 2               its weight within its tier
#   levels = ["Low", "High"] in order, for an ordinal variable
#   aliases = { M = "Male" } other spellings
#   missing = ["Refused"]    labels or codes that mean no answer
#   blank = "No"             the answer that an empty cell stands for, as with a tick box
#   separator = ";"          the mark between the ticked options in a cell
#   range = [18, 90]         rows outside are rejected, unless outside = "missing"
#   cap = [0, 500]           values beyond count as these limits in the distance
#   required = true          reject the rows that lack it
#   source = "age"           derived from age, whose weight it shares
#   breaks = [26, 31, 36]    with source: make bands that begin at these values
#   year = 2023              with breaks: they are years of birth, and source is age in 2023
#
# To adjust the sample to the market, add a table like this for each variable:
#   [margins.sex]
#   Male = 0.805
#   Female = 0.195
# The rows are then weighted. To limit the weights, or to resample instead, add:
#   [adjustment]
#   trim = [0.2, 5]
#   resample = 25010
#
# To say how the sample was drawn, and which column goes beside each respondent's segment:
#   [design]
#   weight = "pw"
#   strata = "region"
#   psu = "school"
#   id = "respondent"
#
# To name the segments, add this and run again with the same options:
#   [names]
#   0 = "Young families"
"""


def read_spec(source: str | os.PathLike[str] | Mapping[str, Any] | Spec | None) -> Spec:
    """A spec from a TOML file or from a mapping with the same keys. None is the empty one."""
    if isinstance(source, Spec):
        return source
    if source is None or isinstance(source, Mapping):
        return parse_spec(source or {})
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"spec must be a path or a mapping, got {type(source).__name__}")
    try:
        text = Path(source).read_bytes().decode("utf-8")
        return parse_spec(tomllib.loads(text.removeprefix("\ufeff")), text)
    except OSError as error:
        raise InputError(f"cannot read the spec {source}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{source}: a spec must be saved as UTF-8 text") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{source}: {error}") from None


def spec_text(spec: Spec) -> str:
    """The file that `spec` came from, unchanged, or else a commented one."""
    if spec.text is not None:
        return spec.text
    data = spec.to_dict()
    parts = [
        _GUIDE,
        f'version = {SPEC_VERSION}\nunlisted = "ignore"  # or "infer" the columns not named here\n',
        _toml({"tiers": data["tiers"]}),
    ]
    for name, entry in data["variables"].items():
        variable = spec.variables[name]
        reason = f"In doubt: {variable.reason}" if variable.readings else variable.reason
        choices = "".join(_comment(f"{line}  # {when}") for line, when in variable.readings)
        parts.append(_comment(reason) + _toml({"variables": {name: entry}}) + choices)
    tables = ("margins", "adjustment", "design", "names")
    parts += [_toml({key: data[key]}) for key in tables if data[key]]
    return "\n".join(parts)


def _comment(text: str) -> str:
    return text and f"# {''.join(filter(str.isprintable, text))}\n"


def _toml(data: Mapping[str, Any]) -> str:
    # tomlkit writes the escape character in a form that only TOML 1.1 reads.
    text = tomlkit.dumps(data).strip() + "\n"
    return "\\\\".join(part.replace("\\e", "\\u001b") for part in text.split("\\\\"))
