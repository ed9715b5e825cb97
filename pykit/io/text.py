"""Files, and their bytes as text."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from pykit.core.errors import InputError, PykitError
from pykit.core.notices import notify_once
from pykit.core.options import option

# chardet's best answer must lead any that reads otherwise by this factor.
_LEAST_LEAD = 1.25


def existing_path(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"there is no file {path}")
    return path


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Report a library's complaint about a damaged file, whatever its class, as bad input."""
    name = source if isinstance(source, str | PathLike) else "the table"
    try:
        yield
    except (PykitError, MemoryError, Warning):
        raise
    except UnicodeError:
        raise _unknown_encoding(name) from None
    except Exception as error:
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(f"cannot read {name}: {reason}") from error


def read_text(path: str | PathLike[str], *, encoding: str | None = None) -> str:
    """A whole file, with no byte-order mark and with plain line ends."""
    file = existing_path(path)
    with reading(file):
        return file.read_text(encoding or find_encoding(file.read_bytes(), file)).lstrip("\ufeff")


def find_encoding(data: bytes, name: object) -> str:
    """chardet's answer, or an error where chardet is not sure of it."""
    if b"\0" not in data and data.isascii():
        return "utf-8"
    import chardet

    if b"\0" not in data:  # a table is mostly digits, which drown the words that tell
        cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", data))
        data = b" ".join(cell for cell in cells if not cell.isascii())
    best, *others = chardet.detect_all(data, True, encoding_era=chardet.EncodingEra.MODERN_WEB)
    close = [best, *(o for o in others if o["confidence"] * _LEAST_LEAD > best["confidence"])]
    readings = {data.decode(o["encoding"], "replace") for o in close if o["encoding"]}
    if not best["encoding"] or len(readings) > 1:
        raise _unknown_encoding(name)
    encoding = codecs.lookup(best["encoding"]).name
    if not encoding.startswith("utf"):
        notify_once(f"Reading {name} as {encoding}. If it looks wrong, give {option('encoding')}")
    return encoding


def _unknown_encoding(name: object) -> InputError:
    return InputError(
        f"{name} is in no known format or encoding; if it is text, save it as UTF-8 or name its "
        f"encoding, such as {option('encoding', 'cp1252')} or {option('encoding', 'gb18030')}"
    )
