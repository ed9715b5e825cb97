"""Run the benchmarks: python -m benchmarks [MODULE ...] [--scale 0.1 1 10] [--job TEXT]"""

from __future__ import annotations

import argparse
import importlib
import sys
import threading
import tracemalloc
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import Case, best_time
from pykit.core.errors import EngineUnsupported


def peak_megabytes(run: Callable[[], Any]) -> float:
    """The most memory that one call takes, with any process that it starts.

    Resident size misses memory that is reused, and tracing misses that of Arrow and R.
    """
    process = psutil.Process()
    earlier = set(process.children(recursive=True))

    def resident() -> int:
        total = 0
        for member in [process, *(set(process.children(recursive=True)) - earlier)]:
            try:
                total += member.memory_info().rss
            except psutil.Error:
                continue
        return total

    samples, done = [resident()], threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            samples.append(resident())

    watcher = threading.Thread(target=watch)
    watcher.start()
    tracemalloc.start()
    try:
        run()
        traced = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        done.set()
        watcher.join()
    return max(traced, max(samples) - samples[0]) / 1e6


def report(case: Case, *, with_targets: bool, native_only: bool) -> bool:
    seconds, answer = best_time(case.native, fewest=2)  # the first may make the input
    memory = peak_megabytes(case.native)
    passed = not with_targets or memory <= (case.most_megabytes or memory)
    row = f"| {case.job} | {seconds:.3g} s | {memory:,.1f} MB{'' if passed else ' MISSED'} |"
    peers = {} if native_only else case.peers
    if not peers:
        print(f"{row} | | | | |", flush=True)
    for name, peer in peers.items():
        try:
            their_seconds, theirs = best_time(peer.run)
        except EngineUnsupported:
            print(f"{row} {name} | past its limit | | | |", flush=True)
            row = "| | | |"
            continue
        ratio, agrees = their_seconds / seconds, peer.agrees(answer, theirs)
        target = peer.target if with_targets else None
        met = target is None or ratio >= target
        goal = "" if target is None else f"{target:.3g} ×{'' if met else ' MISSED'}"
        same = "yes" if agrees else "NO"
        times = f"{ratio:.{1 if ratio >= 1 else 2}f} ×"
        print(f"{row} {name} | {their_seconds:.3g} s | {times} | {goal} | {same} |", flush=True)
        row, passed = "| | | |", passed and met and agrees
    return passed


def main() -> None:
    modules = sorted(p.stem[len("bench_") :] for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=modules, help=", ".join(modules))
    parser.add_argument("--scale", type=float, nargs="+", default=[0.1, 1, 10])
    parser.add_argument("--job", default="", help="only jobs whose name holds this text")
    parser.add_argument("--native-only", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    passed = True
    for scale in options.scale:
        print(f"\nInputs at {scale:g} × the usual size\n")
        print("| job | native | memory | peer | its time | speed-up | target | same answer |")
        print("|---|--:|--:|---|--:|--:|--:|---|")
        for module in options.modules:
            for case in importlib.import_module(f"benchmarks.bench_{module}").cases(scale):
                if options.job in case.job:
                    passed &= report(case, with_targets=scale == 1, native_only=options.native_only)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
