"""Port a folder of real scripts: python -m benchmarks.ports FOLDER --out DIR [--rscript PATH]

FOLDER has a folder for each script, with its data and a file SCRIPT that holds the script's path.
The scripts are run, so read them first. None ships here; port_sources.csv lists those measured.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pykit as pk
from pykit.parity.scripts.r_side import find_r

TEXT_TABLES = (".csv", ".tsv", ".txt", ".dat", ".data")
_FIELD = re.compile(rb'"(?:[^"]|"")*"|[^,;\t\r\n"]+')
TIMEOUT = 300


def change_tables(folder: Path, *, gaps: bool) -> bool:
    """Drop a row in ten of each text table and, with `gaps`, make some cells NA."""
    rng, changed = random.Random(1), False
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in TEXT_TABLES or not path.is_file():
            continue
        lines = path.read_bytes().splitlines(keepends=True)
        if len(lines) < 8 or any(line.count(b'"') % 2 for line in lines):
            continue
        rows = [line for at, line in enumerate(lines[2:]) if at != 3 and rng.random() > 0.1]
        for at in rng.sample(range(len(rows)), min(len(rows), 2 + len(rows) // 15) * gaps):
            separated = re.search(rb"[,;\t]", lines[0])
            if fields := list((_FIELD if separated else re.compile(rb"\S+")).finditer(rows[at])):
                start, end = rng.choice(fields).span()
                rows[at] = rows[at][:start] + b"NA" + rows[at][end:]
        path.write_bytes(b"".join([*lines[:2], *rows]))
        changed = True
    return changed


def on_changed_data(source: Path, script: str, out: Path, rscript: str | None) -> dict[str, Any]:
    """With NAs if R's own script survives them, and otherwise only with rows dropped."""
    for how in ("rows dropped and NAs", "rows dropped"):
        folder = _copy(source, out / "changed")
        if not change_tables(folder, gaps="NAs" in how):
            break
        check = pk.compare_scripts(
            folder / script, out / "ported" / "analysis.py", rscript=rscript, timeout=TIMEOUT
        )
        if check.failure and "analysis.py" not in check.outputs:
            continue
        differences = [f"{x['name']} (line {x['line']}): {x['note']}" for x in check.differences]
        if check.failure and (check.variables or "compare" not in check.failure):
            differences.append(check.failure)
        return {"changed": how, "compared": len(check.variables), "differences": differences}
    return {"changed": None, "compared": 0, "differences": []}


def measure(source: Path, out: Path, options: argparse.Namespace) -> dict[str, Any]:
    script = (source / "SCRIPT").read_text().strip()
    path, port = _copy(source, out / "work") / script, out / "ported" / "analysis.py"
    shutil.rmtree(port.parent, ignore_errors=True)
    began = time.perf_counter()
    try:
        migration = pk.migrate(path, rscript=options.rscript, timeout=TIMEOUT)
        migration.save(port.parent)
    except pk.PykitError as error:
        return {"name": source.name, "error": str(error)}
    seconds, steps = time.perf_counter() - began, migration.steps
    lint = subprocess.run([sys.executable, "-m", "ruff", "check", "-n", port], capture_output=True)
    found = {
        "name": source.name,
        "error": migration.failure
        or next((s.reason for s in steps if s.verdict == "different"), None),
        "python": sum(s.state == "python" and s.verdict != "not-checked" for s in steps),
        "statements": sum(s.state != "dropped" for s in steps),
        "needs_r": migration.needs_r,
        "in_r": [{"line": s.line, "r": s.r, "reason": s.reason} for s in steps if s.state == "r"],
        "ruff": lint.stdout.decode() if lint.returncode else None,
        "length": _code_lines(migration.code) / max(_code_lines("\n".join(s.r for s in steps)), 1),
        "migrate_seconds": seconds,
    }
    if options.timed and path.suffix.lower() == ".r":
        program, variables = find_r(options.rscript)
        for side, command in (("r", [program, path.name]), ("python", [sys.executable, port])):
            folder = (_copy(source, out / "work") / script).parent
            began = time.perf_counter()
            done = subprocess.run(
                command,
                cwd=folder,
                env=variables if side == "r" else os.environ,
                capture_output=True,
            )
            found[f"{side}_seconds"] = None if done.returncode else time.perf_counter() - began
    return found | (
        on_changed_data(source, script, out, options.rscript) if options.changed else {}
    )


def _copy(source: Path, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(source, target)


def _code_lines(code: str) -> int:
    return sum(bool(line.strip()) and line.lstrip()[0] != "#" for line in code.split("\n"))


def report(results: list[dict[str, Any]]) -> None:
    ported = [one for one in results if "statements" in one]
    python, statements = (sum(one[key] for one in ported) for key in ("python", "statements"))
    changed = [one for one in ported if one.get("changed")]
    timed = [one for one in ported if one.get("r_seconds") and one.get("python_seconds")]
    ratios = [one["r_seconds"] / one["python_seconds"] for one in timed if one["r_seconds"] > 2]
    print(
        f"{len(results)} scripts; {sum(not one['error'] for one in results)} ports run to the end"
    )
    print(f"{python:,} of {statements:,} statements are Python: {python / max(statements, 1):.1%}")
    print(f"{sum(not one['needs_r'] for one in ported)} ports need no R")
    print(f"{sum(not one['ruff'] for one in ported)} pass ruff")
    print(f"median length {statistics.median(one['length'] for one in ported):.2f} x the R's")
    if changed:
        compared = sum(one["compared"] for one in changed)
        wrong = sum(bool(one["differences"]) for one in changed)
        print(f"changed data: {compared:,} variables of {len(changed)} ports; {wrong} ports differ")
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"speed-up of the {len(ratios)} scripts that take R over 2 s: {mean:.2f} x")
    if timed:
        slack = statistics.median(x["migrate_seconds"] - 3 * x["r_seconds"] for x in timed)
        print(f"migrate's median time: 3 x the script's, plus {slack:.1f} s")
    causes = Counter(x["reason"].partition("\n")[0][:90] for one in ported for x in one["in_r"])
    for cause, count in causes.most_common(15):
        print(f"{count:6} {cause}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="keeps each port and its result")
    parser.add_argument("--rscript", help="an R that has the scripts' packages")
    parser.add_argument("--only", default="", help="a pattern for the folders' names")
    parser.add_argument("--changed", action="store_true", help="also compare on changed data")
    parser.add_argument("--timed", action="store_true", help="also time each script and its port")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    def one(source: Path) -> dict[str, Any]:
        out = options.out.absolute() / source.name
        result = measure(source, out, options)
        (out / "result.json").write_text(json.dumps(result, indent=1))
        return result

    sources = sorted(path.parent for path in options.folder.absolute().glob("*/SCRIPT"))
    with ThreadPoolExecutor(options.jobs) as pool:
        report(list(pool.map(one, [s for s in sources if re.search(options.only, s.name)])))


if __name__ == "__main__":
    main()
