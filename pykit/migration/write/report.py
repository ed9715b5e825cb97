"""The page that shows a script beside its port."""

from __future__ import annotations

import html
from pathlib import Path
from typing import Any


def write_report(migration: Any, folder: Path) -> None:
    (folder / "report.html").write_text(html.escape(migration.headline()), encoding="utf-8")
