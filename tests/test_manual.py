"""The manual's examples run as they are printed, and its links lead somewhere.

A page's ``python`` blocks run in order in an empty folder, and so do the commands of the ``sh``
blocks above its first heading; in the README, all of them. ``py`` marks a fragment. A block that
starts with a comment such as ``# cars.R`` is saved under that name.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import pykit as pk

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
# These open with a generated list, or with commands that take minutes.
WITHOUT_EXAMPLE = {"r-to-python", "performance", "architecture"}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROGRAMS = {"pykit": ["-m", "pykit"], "pytest": ["-m", "pytest"], "python": []}
# Other tests run these two, which are slow.
SLOW = (["pykit", "setup"], ["pykit", "demo"])


def run_commands(text):
    """Returns how many ran."""
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    commands = [words for words in lines if words and words[0] in PROGRAMS]
    commands = [words for words in commands if words[:2] not in SLOW]
    for program, *arguments in commands:
        command = [sys.executable, *PROGRAMS[program], *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
    return len(commands)


def run_page(page):
    """Returns how many examples ran above the first heading."""
    text, names, opening = page.read_text(encoding="utf-8"), {}, 0
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        opens = page == README or "\n## " not in text[: block.start()]
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
            opening += opens
        elif language == "sh" and opens:
            opening += run_commands(code)
    return opening


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It has the files that a page takes the reader to own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    pk.synthetic_trips(2000, days=3).to_csv("trips.csv", index=False)
    Path("analysis.R").write_text("x <- c(1, 2, 4)\nmean(x)\n")
    yield tmp_path
    plt.close("all")


@pytest.mark.r
@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if page.stem not in WITHOUT_EXAMPLE], ids=lambda p: p.stem
)
def test_a_page_opens_with_an_example_that_runs(page, folder):
    assert run_page(page)
    if list(folder.glob("test_*.py")):
        run_commands("pytest --r-update\npytest")


@pytest.mark.r
def test_the_readme_shows_the_port_and_the_hint_that_come_out(folder, capsys):
    run_page(README)
    text = README.read_text(encoding="utf-8")
    assert dict(BLOCK.findall(text))["py"] in Path("ported/analysis.py").read_text()
    assert f"# {capsys.readouterr().out.splitlines()[0]}\n" in text


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_a_page_and_a_heading():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("vignettes/*.md")]:
        prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text(encoding="utf-8"))
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken
