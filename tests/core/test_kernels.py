import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.errors import InputError
from pykit.core.threads import run_split, thread_count


@given(st.integers(0, 500), st.integers(1, 100))
def test_chunks_cover_the_range_once_and_in_order(size, grain):
    chunks = run_split(lambda start, stop: list(range(start, stop)), size, grain=grain)
    assert [item for chunk in chunks for item in chunk] == list(range(size))


def test_the_thread_count_can_be_set(monkeypatch):
    monkeypatch.setenv("PYKIT_THREADS", "3")
    assert thread_count() == 3
    monkeypatch.setenv("PYKIT_THREADS", "many")
    with pytest.raises(InputError, match="PYKIT_THREADS"):
        thread_count()


def test_a_kernel_in_an_unwritable_folder_says_it_compiles_once_and_is_then_cached(tmp_path):
    # A file in the cache folder's place blocks it even for root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "sample.py").write_text(
        "from pykit.core.threads import kernel\n"
        "__name__ = 'pykit.sample'\n"
        "import sys; sys.modules[__name__] = sys.modules['__main__']\n"
        "@kernel\n"
        "def double(x):\n"
        "    return 2 * x\n"
        "print(double(21))\n"
    )
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    env.pop("NUMBA_CACHE_DIR", None)
    first, second = (
        subprocess.run([sys.executable, tmp_path / "sample.py"], env=env, capture_output=True)
        for _ in range(2)
    )
    assert first.stdout == second.stdout == b"42\n"
    assert (b"Compiling" in first.stderr, second.stderr) == (True, b"")


def test_a_cached_kernel_follows_a_change_to_one_that_it_calls(tmp_path):
    head = "from pykit.core.threads import kernel\n"
    outer = "from inner import base\n@kernel\ndef more():\n    return base() + 1\nprint(more())\n"
    (tmp_path / "outer.py").write_text(head + outer)
    for value in (1, 20):
        (tmp_path / "inner.py").write_text(f"{head}@kernel\ndef base():\n    return {value}\n")
        assert int(subprocess.check_output([sys.executable, tmp_path / "outer.py"])) == value + 1


def test_cached_kernels_load_without_the_compiler_or_scipy():
    program = """
import sys, pykit as pk
print(pk.grade([1.0, 2, 4, 8, 9], classes=2, style="fisher", engine="native").breaks)
print(pk.kmeans([[0.0], [1], [5], [6]], 2, seed=1).tot_withinss)
print(sorted({"numba.np.arraymath", "numba.np.npyimpl", "scipy.linalg"} & set(sys.modules)))
"""
    _, cached = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(2))
    assert cached == b"[1. 6. 9.]\n1.0\n[]\n"
