"""The R code of a script or a notebook, with every line where it was."""

from __future__ import annotations

import re

NOTEBOOK_SUFFIXES = (".rmd", ".qmd")

_FENCE = re.compile(r"[\s>]*(`{3,})\s*(.*)")
_R_CHUNK = re.compile(r"\{\s*[rR]\s*([ ,].*)?\}")
_NOT_RUN = re.compile(r"\beval\s*=\s*(FALSE|F)\b|^\s*#\|\s*eval\s*:\s*(false|FALSE|no)\b")
# These only steer rendering, and would make every notebook need knitr.
_KNITR_OPTIONS = re.compile(r"\bknitr::opts_(chunk|knit)\$set(?=\()")


def chunk_code(lines: list[str]) -> list[str]:
    """A notebook's lines, blank except for those of the R chunks that would run."""
    code = [""] * len(lines)
    fence, header, start = None, "", 0
    for number, line in enumerate([*lines, "`" * 99]):
        if not (found := _FENCE.fullmatch(line.rstrip())):
            continue
        if fence is None:
            (fence, header), start = found.groups(), number + 1
        elif len(found[1]) >= len(fence) and not found[2]:
            body = lines[start:number]
            options = [header, *(text for text in body if text.lstrip().startswith("#|"))]
            if _R_CHUNK.fullmatch(header) and not any(map(_NOT_RUN.search, options)):
                code[start:number] = [_KNITR_OPTIONS.sub("alist", text) for text in body]
            fence = None
    return code
