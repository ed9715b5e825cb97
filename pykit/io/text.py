"""Bytes as text."""

from __future__ import annotations

import codecs
from os import PathLike
from pathlib import Path

from pykit.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "big5"]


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


def detect_encoding(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not in a known format or encoding; if it is text, try --encoding")
    return match.encoding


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
