"""Sphinx settings for `make docs`. The source folder is the project's, so links work in both."""

import inspect
import os
import re
import shutil

from docutils import nodes

import pykit
from pykit.core.result import Printable

NAVIGATION = {
    "Start": "engines commands input-files",
    "Check Python against R": "crosscheck calling-r differences",
    "Port R scripts": "migration r-to-python",
    "Run the analyses": "point-patterns point-inference maps clustering surveys segmentation "
    "flow flow-control",
    "Vignettes": "../vignettes/README ../vignettes/[0-9]*",
    "Look up": "reference performance limits architecture ../CHANGELOG",
}
AREAS = {
    "parity": "Checking against R",
    "bridge": "Calling R",
    "migration": "Porting",
    "spatial": "Point patterns and maps",
    "cluster": "Clustering",
    "survey": "Surveys",
    "workflows": "Bicycle flows and survey segmentation",
    "io": "Reading files",
    "core": "Random numbers, errors and warnings",
}

project = "pykit"
release = pykit.__version__
language = "en_GB"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "vignettes/*.md"]
exclude_patterns = [".*", "build", "out", "site"]
default_role = "code"
smartquotes = False  # quotes and double dashes are mostly code
myst_heading_anchors = 4

os.environ["PYKIT_PROGRESS"] = "0"
nb_execution_mode = "force"
nb_execution_timeout = 600
nb_execution_raise_on_error = True
nb_execution_show_tb = True
nb_output_stderr = "remove"  # notices
nb_merge_streams = True
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

autosummary_generate = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {"exclude-members": "quantities, excuse, known_defect, headline, summary"}
_OPTION_GROUPS = "Maps and levels", "Incentives", "Stock and trucks", "The replay", "Reading files"
napoleon_custom_sections = [(name, "params_style") for name in ("Attributes", *_OPTION_GROUPS)]
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"pykit {release}"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_show_search_summary = False  # summaries are fetched, which file:// forbids


def _contents():
    def pages(names):
        return "\n".join(os.path.normpath(f"docs/{name}") for name in names.split())

    return "".join(
        f"\n\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{pages(names)}\n```"
        for caption, names in NAVIGATION.items()
    )


def _reference():
    entries = {area: {} for area in AREAS}
    for name in sorted(pykit.__all__, key=lambda name: (name[0].isupper(), name)):
        public = getattr(pykit, name)
        directive = f".. autofunction:: {name}"
        if inspect.isclass(public):
            directive = f".. autoclass:: {name}\n   :members:"
        elif not callable(public):
            continue  # pk.r, which its class documents
        entries[inspect.unwrap(public).__module__.split(".")[1]][name] = directive
    return "".join(
        f"\n\n## {AREAS[area]}\n\n```{{eval-rst}}\n.. currentmodule:: pykit\n\n"
        ".. autosummary::\n   :signatures: none\n\n"
        + "".join(f"   {name}\n" for name in directives)
        + "".join(f"\n{directive}\n" for directive in directives.values())
        + "```"
        for area, directives in entries.items()
    )


def _add_generated_parts(app, page, source):
    if generate := {root_doc: _contents, "docs/reference": _reference}.get(page):
        source[0] += generate()


def _hide_result_constructors(app, kind, name, documented, options, signature, returns):
    """Users are handed results and never build them."""
    if kind == "class" and issubclass(documented, Printable) and documented is not pykit.Points:
        return "", None
    return None


def _show_r_cells_as_r(app, doctree):
    for block in doctree.findall(nodes.literal_block):
        if magic := re.match(r"%%R(?: -i (.*))?\n", block.astext()):
            given = f"# From Python: {', '.join(magic[1].split())}\n" if magic[1] else ""
            block.rawsource = given + block.astext()[magic.end() :]
            block[:] = [nodes.Text(block.rawsource)]
            block["language"] = "r"


def _keep_run_notebooks_with_doctrees(app):
    folder = str(app.doctreedir / "notebooks")
    app.env.mystnb_config = app.env.mystnb_config.copy(output_folder=folder)


def _write_index(app, error):
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("builder-inited", _keep_run_notebooks_with_doctrees, priority=900)
    app.connect("source-read", _add_generated_parts)
    app.connect("autodoc-process-signature", _hide_result_constructors)
    app.connect("doctree-read", _show_r_cells_as_r)
    app.connect("build-finished", _write_index)
