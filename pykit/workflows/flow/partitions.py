"""Mapping the workflow's functions over partitions, in this process or through Dask."""

from __future__ import annotations

import contextlib
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from pykit.core.errors import EngineCrashed, InputError
from pykit.core.extras import import_extra
from pykit.core.progress import track
from pykit.core.threads import thread_count

CONNECT_SECONDS, WORKER_SECONDS = 10, 120
MOST_JOBS_AT_ONCE = 3  # each holds a partition in memory, and its kernels use every thread


class Runner:
    """Runs ``function(*job)`` for each job on this machine's threads.

    `keep` leaves the answers where they were computed, as handles that later jobs may hold,
    alone or in a list. `fetch` brings them back. Here a handle is the answer itself.
    """

    local = True

    def __init__(self, *, threads: int | None = None) -> None:
        self.threads = threads or min(thread_count(), MOST_JOBS_AT_ONCE)

    def on(self, engine: str) -> Runner:
        """R takes one call at a time, and only the main thread can interrupt it."""
        return Runner(threads=1) if self.local and engine == "r" else self

    def lazy(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A handle to a cheap step, which is computed where the handles in `arguments` are."""
        return function(*arguments)

    def keep(
        self, function: Callable[..., Any], jobs: Iterable[tuple], label: str, total: int | None
    ) -> list[Any]:
        return list(track(self._answers(function, jobs, total), label, total))

    def fetch(self, function: Callable[..., Any], jobs: Iterable[tuple], label: str) -> list[Any]:
        return self.keep(function, jobs, label, len(jobs) if isinstance(jobs, Sized) else None)

    def _answers(
        self, function: Callable[..., Any], jobs: Iterable[tuple], total: int | None
    ) -> Iterator[Any]:
        if self.threads == 1 or total == 1:
            yield from (function(*job) for job in jobs)
            return
        # Jobs are drawn only as threads come free, so that few are in memory at once.
        with ThreadPoolExecutor(self.threads) as pool:
            running: deque[Future] = deque()
            for job in jobs:
                running.append(pool.submit(function, *job))
                if len(running) > self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


class DaskRunner(Runner):
    """The same on Dask's current scheduler, which recomputes whatever a lost worker held."""

    local = False

    def __init__(self) -> None:
        self.dask = import_extra("dask", "dask", "running on a cluster")

    def lazy(self, function: Callable[..., Any], *arguments: Any) -> Any:
        key = f"{function.__name__}-{uuid.uuid4().hex}"
        return self.dask.delayed(function)(*map(self._opaque, arguments), dask_key_name=key)

    def keep(
        self, function: Callable[..., Any], jobs: Iterable[tuple], label: str, total: int | None
    ) -> list[Any]:
        return list(
            self.dask.persist(*(self.lazy(function, *j) for j in track(jobs, label, total)))
        )

    def fetch(self, function: Callable[..., Any], jobs: Iterable[tuple], label: str) -> list[Any]:
        handles = self.keep(function, jobs, label, None)
        return [handle.compute() for handle in track(handles, label)]

    def _opaque(self, argument: Any) -> Any:
        """Stop Dask from taking apart anything but a list of handles."""
        if isinstance(argument, list) or self.dask.is_dask_collection(argument):
            return argument
        return self.dask.delayed(argument, name=f"argument-{uuid.uuid4().hex}", traverse=False)


def is_dask_frame(source: Any) -> bool:
    return hasattr(source, "to_delayed") and hasattr(source, "columns")


@contextlib.contextmanager
def open_runner(tables: list[Any], scheduler: str | None) -> Iterator[Runner]:
    if scheduler is None:
        yield DaskRunner() if any(map(is_dask_frame, tables)) else Runner()
        return
    distributed = import_extra("distributed", "dask", "running on a cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler!r}: {error}") from None
    with client, warnings.catch_warnings():
        # Rows that only this process can read have to travel in the graph.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"the cluster at {scheduler} has no workers; start some") from None
        try:
            yield DaskRunner()
        except (distributed.KilledWorker, CancelledError) as error:
            raise EngineCrashed(f"the cluster could not finish the run: {error}") from None
