"""Where the pages that R draws end up: in the notebook, or in numbered files."""

from __future__ import annotations

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pykit.core.notices import notify_once
from pykit.core.progress import in_notebook


def figure_folder() -> Path:
    """In ``figures/``, named after the running program, so that it replaces no other's plots."""
    here, program = Path.cwd(), getattr(sys.modules["__main__"], "__file__", None)
    if not (program and (path := Path(program).resolve()).is_file()):
        return here / "figures"
    if path.is_relative_to(here):
        return here / "figures" / path.relative_to(here).with_suffix("")
    place = hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:6]
    return here / "figures" / f"{path.parent.name}-{place}" / path.stem


class Pages:
    def __init__(self) -> None:
        self._digests: dict[Path, bytes] = {}
        self._files: dict[Path, Path] = {}
        self._counts: Counter[Path] = Counter()

    def show(self, paths: Iterable[str], *, inline: bool = False) -> None:
        """Show each page that is new or has changed. A page that grows keeps its file."""
        for path in map(Path, paths):
            page, image = path.with_name(path.name.partition(".")[0]), path.read_bytes()
            digest = hashlib.sha256(image).digest()
            if self._digests.get(page) == digest:
                continue
            self._digests[page] = digest
            if inline or in_notebook():
                from IPython.display import Image, display

                display(Image(image))
            else:
                self._save(page, image)

    def _save(self, page: Path, image: bytes) -> None:
        if page not in self._files:
            folder = figure_folder()
            self._counts[folder] += 1
            self._files[page] = folder / f"r-{self._counts[folder]:03d}.png"
            notify_once(f"R's plots are saved in {folder}, as r-001.png and so on")
        self._files[page].parent.mkdir(parents=True, exist_ok=True)
        self._files[page].write_bytes(image)
