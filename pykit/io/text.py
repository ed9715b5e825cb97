"""Files, and their bytes as text."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from pykit.core.errors import InputError, PykitError
from pykit.core.notices import notify_once
from pykit.core.options import option

# chardet's scores are low for tables, which are mostly digits. Below these it is often wrong.
_LEAST_SCORE = 0.008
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
    import chardet

    best, *others = chardet.detect_all(
        data, True, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) or 1
    )
    if best["encoding"] is None or best["confidence"] < _LEAST_SCORE:
        raise _unknown_encoding(name)
    close = [found for found in others if found["confidence"] * _LEAST_LEAD > best["confidence"]]
    if len({data.decode(found["encoding"], "replace") for found in (best, *close)}) > 1:
        raise _unknown_encoding(name)
    encoding = codecs.lookup(best["encoding"]).name.replace("ascii", "utf-8")
    if not encoding.startswith("utf"):
        notify_once(f"Reading {name} as {encoding}. If it looks wrong, give {option('encoding')}")
    return encoding


def _unknown_encoding(name: object) -> InputError:
    return InputError(
        f"{name} is in no known format or encoding; if it is text, save it as UTF-8 or name its "
        f"encoding, such as {option('encoding', 'cp1252')} or {option('encoding', 'gb18030')}"
    )
