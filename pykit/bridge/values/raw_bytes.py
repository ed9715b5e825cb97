"""Text that holds bytes which are not UTF-8, as R's may.

Arrow, in which pandas keeps text, refuses Python's own stand-ins for them. So each is held as a
character at the end of Unicode's last private plane, and written back as the byte that it was.
"""

from __future__ import annotations

from typing import Any

_HELD = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_FREED = {held: escape for escape, held in _HELD.items()}


def decoded(data: Any, encoding: str = "utf-8") -> str:
    try:
        return str(data, encoding)
    except UnicodeDecodeError:
        return str(data, encoding, "surrogateescape").translate(_HELD)


def encoded(text: str, encoding: str = "utf-8") -> bytes:
    if b"\xf4\x8f" in (data := text.encode("utf-8", "surrogateescape")) or encoding != "utf-8":
        return text.translate(_FREED).encode(encoding, "surrogateescape")
    return data
