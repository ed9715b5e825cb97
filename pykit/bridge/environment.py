"""Where the reference engines live, and the process environment that keeps them private."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from email.parser import HeaderParser
from pathlib import Path

from pykit.core.errors import EngineUnavailable, InputError
from pykit.core.options import option

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "DESCRIPTION").exists() else _PACKAGE.parent
R_SCRIPTS = _ROOT / "r_scripts"

_BLAS_SETTINGS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS")
_INHERITED = ("HOME", "USER", "LOGNAME", "TZ", *_BLAS_SETTINGS)
# Settings that belong to another R, Python or set of libraries.
_FOREIGN = re.compile(r"R_|RPY2_|PYTHON|(DY)?LD_|PROJ_|GDAL_DATA")
_R_START_UP_FILES = ("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON", "R_ENVIRON_USER")


@dataclass(frozen=True)
class Reference:
    """A Python that can run the worker: the private one, or the user's own.

    With `rscript`, the worker runs R as that program and not through rpy2. One that is
    `for_user_code` sees the user's locale and variables, but still not their R set-up.
    """

    python: Path
    private: bool
    rscript: Path | None = None
    for_user_code: bool = False

    def variables(self) -> dict[str, str]:
        """The environment for its processes. The user's own R keeps the user's libraries."""
        if not self.private:
            return dict(os.environ)
        binaries = self.python.parent
        library = str(binaries.parent / "lib" / "R" / "library")
        if self.for_user_code:
            kept = {name: text for name, text in os.environ.items() if not _FOREIGN.match(name)}
        else:
            kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            kept["LANG"] = "C.UTF-8"
        return {
            **kept,
            **dict.fromkeys(_R_START_UP_FILES, os.devnull),
            "PATH": os.pathsep.join([str(binaries), kept.get("PATH", os.defpath)]),
            "R_LIBS_USER": library,
            "R_LIBS_SITE": library,
            "PROJ_DATA": str(binaries.parent / "share" / "proj"),
        }


def home() -> Path:
    return Path(os.environ.get("PYKIT_HOME") or "~/.pykit").expanduser().absolute()


def ready_marker() -> Path:
    """Written last by setup, so its presence means a whole, working environment."""
    return home() / "reference" / "pykit.json"


def private_reference() -> Reference:
    return Reference(_without_spaces(home()) / "reference" / "bin" / "python", private=True)


def find_reference() -> Reference | None:
    if own := os.environ.get("PYKIT_REFERENCE_PYTHON"):
        python = shutil.which(Path(own).expanduser())
        if python is None:
            raise EngineUnavailable(f"PYKIT_REFERENCE_PYTHON is {own}, which is not a program")
        return Reference(Path(python).absolute(), private=False)
    return private_reference() if ready_marker().exists() else None


def user_reference(rscript: str | os.PathLike[str] | None) -> Reference | None:
    """Where the user's own code runs: in `rscript`, or else in the reference R."""
    if rscript is None:
        reference = find_reference()
        return reference and replace(reference, for_user_code=True)
    program = shutil.which(Path(rscript).expanduser())
    if program is None:
        raise InputError(
            f"{option('rscript')} must be the path of an Rscript program, got {rscript}"
        )
    return Reference(Path(sys.executable), False, Path(program).absolute(), for_user_code=True)


def required_r_packages() -> dict[str, str]:
    """Each R package in DESCRIPTION, and R itself, with its minimum version."""
    fields = HeaderParser().parsestr((_ROOT / "DESCRIPTION").read_text(encoding="utf-8"))
    return dict(re.findall(r"([\w.]+) \(>= ([\d.-]+)\)", fields["Depends"] + fields["Imports"]))


def install_command(packages: Sequence[str], *, private: bool) -> str:
    """What adds these R packages to pykit's own R, or else to the user's."""
    if private:
        return "pykit setup " + " ".join(f"--r-package {name}" for name in packages)
    return "install.packages(c({}))".format(", ".join(f'"{name}"' for name in packages))


def _without_spaces(folder: Path) -> Path:
    """R does not start from a path with a space, but does through a link that has none."""
    if " " not in str(folder):
        return folder
    # Not TMPDIR where /tmp exists: the link's path is built into R, so it must never change.
    links = Path("/tmp" if Path("/tmp").is_dir() else tempfile.gettempdir())
    links /= f"pykit-{os.getuid()}"
    links.mkdir(mode=0o700, exist_ok=True)
    status = links.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise EngineUnavailable(f"{links} is not private; set PYKIT_HOME to a path with no space")
    link = links / hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    try:
        link.symlink_to(folder)
    except FileExistsError:
        return link
    return link
