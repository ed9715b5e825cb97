"""The R code of a script or a notebook, with every line where it was."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pykit.core.errors import InputError

NOTEBOOK_SUFFIXES = (".rmd", ".qmd")

_FENCE = re.compile(r"[\s>]*(`{3,})\s*(.*)")
_R_CHUNK = re.compile(r"\{\s*[rR]\s*([ ,].*)?\}")
_EVAL = re.compile(r"\beval\s*=\s*((?:[^,(){}]|\((?:[^()]|\([^()]*\))*\))+)")
_YAML_EVAL = re.compile(r"""^\s*(?:#\|)?\s*eval\s*:\s*(?:!expr\s+)?(["']?)(.+?)\1\s*$""")
_DEFAULTS = re.compile(r"opts_chunk\$set\(((?:[^()]|\([^()]*\))*)")
_YES, _NO = ("TRUE", "T", "true", "yes"), ("FALSE", "F", "false", "no")
_MAY_FAIL = re.compile(r"\berror\s*=\s*(TRUE|T)\b|^\s*#\|\s*error\s*:\s*(true|TRUE|yes)\b")
# These only steer rendering, and would make every notebook need knitr.
_KNITR_OPTIONS = re.compile(r"\bknitr::opts_(chunk|knit)\$set(?=\()")


def chunk_code(lines: list[str]) -> list[str]:
    """A notebook's lines, blank except for those of the R chunks that would run."""
    code = [""] * len(lines)
    for start, end, _, _ in _chunks(lines):
        code[start:end] = [_KNITR_OPTIONS.sub("alist", text) for text in lines[start:end]]
    return code


def notebook_code(lines: list[str]) -> list[str]:
    """The chunks' code, with `params` in the header's place and the options on the fences."""
    code = [*chunk_code(lines), ""]
    for start, end, options, condition in _chunks(lines):
        if condition not in _YES:
            code[start - 1], code[end] = f"if (!isFALSE({condition})) {{", "}"
        elif any(map(_MAY_FAIL.search, options)):
            code[start - 1], code[end] = "options(error = expression())", "options(error = NULL)"
    if params := _params(lines):
        code[0] = f"params <- {_r_literal(params)}"
    return code


def _chunks(lines: list[str]) -> Iterator[tuple[int, int, list[str], str]]:
    """The start, end, options and `eval` of each R chunk that may run."""
    default = _eval_option(_header_block(lines, "execute").split("\n")) or "TRUE"
    fence, header, start = None, "", 0
    for number, line in enumerate([*lines, "`" * 99]):
        if not (found := _FENCE.fullmatch(line.rstrip())):
            continue
        if fence is None:
            (fence, header), start = found.groups(), number + 1
        elif len(found[1]) >= len(fence) and not found[2]:
            body = lines[start:number]
            options = [header, *(text for text in body if text.lstrip().startswith("#|"))]
            condition = _eval_option(options) or default
            if _R_CHUNK.fullmatch(header) and condition not in _NO:
                yield start, number, options, condition
                settings = _DEFAULTS.findall(" ".join(text.partition("#")[0] for text in body))
                default = _eval_option(settings[::-1]) or default
            fence = None


def _eval_option(options: list[str]) -> str | None:
    for text in options:
        if found := _YAML_EVAL.search(text) or _EVAL.search(text):
            return found.groups()[-1].strip()
    return None


def _header_block(lines: list[str], name: str) -> str:
    """One entry of the YAML header, as text: a fault in another entry then does not matter."""
    header = re.match(r"\s*---[ \t]*\n(.*?)\n(---|\.\.\.)", "\n".join(lines), re.DOTALL)
    block = header and re.search(rf"^{name}\s*:.*(\n([ \t#].*)?$)*", header[1], re.MULTILINE)
    return block[0] if block else ""


class _Code(str):
    """A parameter that the header gives as R code."""


def _params(lines: list[str]) -> dict[str, Any]:
    import yaml

    if not (block := _header_block(lines, "params")):
        return {}

    class Loader(yaml.SafeLoader):
        pass

    for tag in ("!r", "!expr"):
        Loader.add_constructor(tag, lambda _, node: _Code(node.value))
    try:
        given = dict(yaml.load(block, Loader)["params"] or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"the notebook's params cannot be read: {error}") from None
    return {name: v.get("value") if isinstance(v, dict) else v for name, v in given.items()}


def _r_literal(value: Any) -> str:
    if isinstance(value, dict):
        items = (f"{_r_literal(str(name))} = {_r_literal(item)}" for name, item in value.items())
        return f"list({', '.join(items)})"
    if isinstance(value, list):
        return f"c({', '.join(map(_r_literal, value))})"
    if isinstance(value, _Code):
        return value.strip().replace("\n", "; ").join("{}")
    if value is None or isinstance(value, bool):
        return json.dumps(value).upper()
    return json.dumps(value, ensure_ascii=False, default=str)
