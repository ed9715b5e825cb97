"""Bytes as text."""

from __future__ import annotations

import codecs
import re
from os import PathLike
from pathlib import Path

from pykit.core.errors import InputError
from pykit.core.notices import notify_once

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# With more candidates, the few accented letters of a table are often taken for another script.
LEGACY = ["cp1252", "gb18030", "big5"]


def read_text(path: str | PathLike[str], *, encoding: str | None = None) -> str:
    """A whole file, with no byte-order mark and with plain line ends."""
    file = existing_path(path)
    data = file.read_bytes()
    return decode(data, encoding or detect_encoding(data, file.name), file.name)


def existing_path(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"there is no file {path}")
    return path


def is_wide(data: bytes) -> bool:
    """Whether line ends take several bytes, as in UTF-16."""
    return b"\0" in data and (b"\0\n" in data or b"\n\0" in data)


def detect_encoding(data: bytes, name: str) -> str:
    import chardet

    if not is_wide(data):
        # Digits tell nothing, and would drown the words that do.
        cells = [] if data.isascii() else dict.fromkeys(re.split(rb"[,;\t\r\n]", data))
        data = b" ".join(cell for cell in cells if not cell.isascii())
    encoding = chardet.detect(data, include_encodings=UNICODE + LEGACY)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is in no known format or encoding; if it is text, try --encoding")
    if codecs.lookup(encoding).name in LEGACY:
        notify_once(f"Reading {name} as {encoding}. If its labels look wrong, use --encoding.")
    return encoding


def decode(data: bytes, encoding: str, name: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown; try utf-8 or cp1252") from None
    except UnicodeError:
        raise undecodable(name, encoding) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def undecodable(name: str, encoding: str) -> InputError:
    return InputError(
        f"{name} is not all {codecs.lookup(encoding).name} text; name its encoding with "
        "--encoding, such as cp1252 or gb18030"
    )
