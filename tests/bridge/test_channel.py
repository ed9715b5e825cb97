"""Set-up goes to the user's mirror."""

import json
import os

import pytest

import pykit as pk
from pykit.bridge.setup import install
from pykit.bridge.setup.channel import find_channel, without_secrets

MIRROR = "https://mirror.example/cloud"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CONDA", "MAMBA", "XDG_", "PIXI", "RATTLER")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYKIT_HOME", str(tmp_path / "pykit"))
    return tmp_path


@pytest.mark.parametrize(
    "setting",
    [
        f"channel_alias: {MIRROR}/",
        f"channels: [defaults, conda-forge]\ncustom_channels:\n  conda-forge: {MIRROR}",
        f"channels:\n  - {MIRROR}/bioconda\n  - {MIRROR}/conda-forge",
        f"mirrored_channels:\n  conda-forge: [{MIRROR}/conda-forge]",
    ],
)
def test_each_way_to_name_a_mirror(home, setting):
    (home / ".condarc").write_text(setting)
    assert find_channel() == f"{MIRROR}/conda-forge"


def test_a_variable_overrides_a_file_and_a_damaged_file_is_named(home, monkeypatch):
    (home / ".condarc").write_text("channel_alias: https://other.example")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", MIRROR)
    assert find_channel() == f"{MIRROR}/conda-forge"
    (home / ".condarc").write_text("channels: [")
    with pytest.raises(pk.InputError, match="condarc"):
        find_channel()


def test_passwords_and_tokens_are_not_shown():
    address = "https://me:secret@mirror.example/t/ab-12345678/cloud"
    assert without_secrets(address) == MIRROR


def test_a_mirror_without_scikit_learn_extra_still_resolves(home):
    from rattler import Subdir

    record = {"name": "r-base", "version": "4.5.0", "build": "0", "build_number": 0, "depends": []}
    for subdir, packages in (("noarch", {"r-base-4.5.0-0.conda": record}), (Subdir.current(), {})):
        folder = home / "mirror" / "conda-forge" / str(subdir)
        folder.mkdir(parents=True)
        (folder / "repodata.json").write_text(json.dumps({"packages.conda": packages}))
    (home / ".condarc").write_text(f"channel_alias: {(home / 'mirror').as_uri()}")
    (found,) = install._resolve(find_channel(), ["r-base"], None)
    assert found.url.startswith(home.as_uri())
