"""Where conda-forge is, by the user's own settings for conda and mamba."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

import yaml

from pykit.core.errors import InputError

NAME = "conda-forge"
_SECRETS = re.compile(r"(?<=://)[^/@\s]+@|(?<=/)t/[\w-]{8,}/")


def find_channel() -> str:
    """The address of the user's mirror, or else the channel's name."""
    settings = _settings()
    for table in ("mirrored_channels", "custom_multichannels"):
        for address in (settings.get(table) or {}).get(NAME) or ():
            return os.path.expandvars(address)
    for address in settings.get("channels") or ():
        if "://" in address and address.rstrip("/").endswith(f"/{NAME}"):
            return os.path.expandvars(address)
    server = (settings.get("custom_channels") or {}).get(NAME) or settings.get("channel_alias")
    return f"{os.path.expandvars(server).rstrip('/')}/{NAME}" if server else NAME


def without_secrets(text: str) -> str:
    """An address may hold a password or a token."""
    return _SECRETS.sub("", text)


def _settings() -> dict[str, Any]:
    found: dict[str, Any] = {}
    for path in _files():
        try:
            given = dict(yaml.safe_load(path.read_bytes()) or {})
        except (yaml.YAMLError, TypeError, ValueError):
            raise InputError(f"{path} is not valid YAML, so your mirror is unknown") from None
        for key, value in given.items():
            earlier = found.get(key)
            if isinstance(value, dict) and isinstance(earlier, dict):
                value = earlier | value
            elif isinstance(value, list) and isinstance(earlier, list):
                value = value + earlier
            found[key] = value
    for tool in ("MAMBA", "CONDA"):
        if alias := os.environ.get(f"{tool}_CHANNEL_ALIAS"):
            found["channel_alias"] = alias
        if channels := os.environ.get(f"{tool}_CHANNELS"):
            found["channels"] = [*channels.split(","), *(found.get("channels") or ())]
    return found


def _files() -> list[Path]:
    """In conda's order, in which the later overrides the earlier."""
    variables = os.environ

    def within(*folders: str | None) -> list[Path]:
        places = [Path(folder).expanduser() for folder in folders if folder]
        patterns = (".condarc", "condarc", "condarc.d/*.y*ml", ".mambarc")
        return [path for place in places for x in patterns for path in sorted(place.glob(x))]

    root = variables.get("CONDA_EXE") and str(Path(variables["CONDA_EXE"]).parents[1])
    config = f"{variables.get('XDG_CONFIG_HOME') or '~/.config'}/conda"
    paths = [
        *within("/etc/conda", "/var/lib/conda", root, variables.get("MAMBA_ROOT_PREFIX")),
        *within(config, "~/.conda"),
        *(Path.home() / name for name in (".condarc", ".mambarc")),
        *within(variables.get("CONDA_PREFIX")),
        *(Path(variables[x]).expanduser() for x in ("MAMBARC", "CONDARC") if variables.get(x)),
    ]
    return [path for path in paths if path.is_file()]
