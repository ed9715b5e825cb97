"""Do all of a list of renames or none of them.

`folders` runs this file as a process of its own, which finishes even if pykit is killed meanwhile.
It imports only the standard library, so that it starts in milliseconds.
"""

import json
import sys
from pathlib import Path


def rename_all(moves: list[tuple[str, str]]) -> None:
    done = []
    try:
        for source, target in moves:
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            done.append((Path(source).rename(target), source))
    except OSError:
        for moved, source in reversed(done):
            moved.rename(source)
        raise


if __name__ == "__main__":
    try:
        rename_all(json.loads(Path(sys.argv[1]).read_bytes()))
    except OSError as error:
        sys.exit(str(error))
