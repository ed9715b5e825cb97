"""A progress bar on standard error, shown only in a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")


def track(
    iterable: Iterable[Item],
    description: str,
    total: float | None = None,
    size: Callable[[Item], float] | None = None,
) -> Iterator[Item]:
    """Yield the items under a bar that clears itself at the end.

    Each item counts as one towards `total`, or as `size(item)`: batches of rows take
    `total=count_rows(path), size=len`.
    """
    if not sys.stderr.isatty():
        yield from iterable
        return
    from rich import progress
    from rich.console import Console

    if total is None and size is None and isinstance(iterable, Sized):
        total = len(iterable)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total)
        for item in iterable:
            yield item
            bar.advance(task, size(item) if size else 1)
