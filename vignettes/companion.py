"""What the vignettes share: R cells in pykit's own R, and prose that quotes the run."""

import os
import tempfile
from pathlib import Path

import numpy as np
from IPython import get_ipython
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring
from IPython.display import Image, Markdown, display

from pykit.bridge.setup.environment import R_SCRIPTS
from pykit.bridge.worker.client import RScript
from pykit.core.result import DEFAULT_TOLERANCE

_SESSION = RScript(os.path.relpath(Path(__file__).with_suffix(""), R_SCRIPTS))


@magic_arguments()
@argument("-i", "--inputs", nargs="+", default=[], help="Python variables to copy into R")
def run_r_cell(line, cell):
    """%%R: run the cell in R, and show what it prints and draws. Its variables are kept."""
    names = parse_argstring(run_r_cell, line).inputs
    inputs = {name: get_ipython().user_ns[name] for name in names}
    with tempfile.TemporaryDirectory() as folder:
        if printed := _SESSION.call("run_cell", code=cell, inputs=inputs, folder=folder):
            print("\n".join(printed))
        for plot in sorted(Path(folder).iterdir()):
            display(Image(plot.read_bytes()))


def r(expression):
    """The value of an R expression, among the variables of the R cells."""
    return _SESSION.call("value_of", code=expression)


def gap(ours, theirs):
    """The largest difference as a share of R's largest value, which is how `crosscheck` judges."""
    ours, theirs = (np.squeeze(np.asarray(side, dtype=float)) for side in (ours, theirs))
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(theirs), strict=True)
    return float(np.nanmax(np.abs(ours - theirs)) / np.nanmax(np.abs(theirs)))


def agree(ours, theirs):
    """Stop the vignette unless Python's numbers are R's."""
    error = gap(ours, theirs)
    assert error <= DEFAULT_TOLERANCE, f"Python and R differ by {error:.2g} of R's largest value"
    print(f"Python and R agree to {error:.0e}." if error else "Python and R are identical.")


def say(text):
    """Show a paragraph of Markdown. The site leaves out the cell that calls this."""
    display(Markdown(text))


def load_ipython_extension(shell):
    shell.register_magic_function(run_r_cell, "cell", "R")
    shell.run_line_magic("matplotlib", "inline")
