"""`pk.r` as a user meets it."""

import gc
import os
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.bridge.setup.inventory import installed

pytestmark = pytest.mark.r


@pytest.fixture(scope="module", params=["embedded", "rscript"])
def session(request):
    """The second runs R as a program, from a Python that has no rpy2."""
    session = pk.RSession()
    session.use(installed().rscript if request.param == "rscript" else None)
    yield session
    session.restart()


def test_call_spells_names_as_r_does(session):
    x, y = [1, 2, 4], [3, 5, 9]
    assert session.call("t.test", x, y, var_equal=True)["parameter"].item() == 4
    assert session.call("stats::median", [1, None, 3], na_rm=True) == 2
    assert session.call("dpois", 0, lambda_=1) == pytest.approx(np.exp(-1))
    assert session.call("list", a_b=1) == {"a_b": 1}
    assert session.call(session.run("function(x) x + 1"), 1) == 2
    fit = session.call("lm", "dist ~ speed", data=session.data("cars"))
    assert session.call("nobs", fit) == 50


def test_values_are_data_and_never_code(session):
    text = '"); stop("run'
    assert session.run("x", x=text) == session.call("identity", text) == text
    with pytest.raises(pk.RError, match="not found"):
        session.call("stop('run'); c")


def test_a_handle_prints_gives_parts_and_goes_back(session):
    fit = session.run("lm(dist ~ speed, cars)")
    assert "Coefficients:" in repr(fit)
    assert fit["df.residual"] == 48
    assert session.run("identical(a$fit, b)", a={"fit": fit}, b=fit)
    assert pickle.loads(pickle.dumps(fit))["coefficients"].equals(fit["coefficients"])
    with pytest.raises(KeyError, match="coefficients"):
        fit["coef"]


def test_a_dropped_handle_frees_its_object(session):
    held = session.run("local({e <- new.env(); reg.finalizer(e, function(e) freed <<- TRUE); e})")
    assert not session.run("NULL; invisible(gc()); exists('freed')")
    del held
    gc.collect()
    assert session.run("invisible(gc()); exists('freed')")


def test_spatial_and_cluster_objects_are_pykits_own(session):
    points = session.data("chorley", package="spatstat.data")
    assert isinstance(points, pk.Points)
    assert session.run("spatstat.geom::npoints(X)", X=points) == len(points.x) == 1036
    assert (points.marks == "larynx").sum() == 58
    for marked in (points, session.data("finpines", package="spatstat.data")):
        copied = pickle.loads(pickle.dumps(marked))
        assert pk.compare(session.run("X", X=copied), marked).ok
    assert isinstance(session.run("spatstat.data::bei.extra$elev"), pk.Surface)
    assert session.run("as.vector(d)", d=session.run("dist(c(0, 1, 5))")).tolist() == [1, 5, 4]
    tree = session.run("hclust(dist(c(0, 1, 5)))")
    assert session.call("cutree", tree, 2).tolist() == [1, 1, 2]
    X = session.data("USArrests")
    fit = session.run("set.seed(3); kmeans(X, 3)", X=X)
    assert pk.compare(pk.kmeans(X, 3, seed=3), fit).ok


def test_output_and_plots_arrive(session, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session.run("1 + 1; message('aside'); plot(1:3); 5")
    printed = capsys.readouterr()
    assert (printed.out, "aside" in printed.err) == ("[1] 2\n", True)
    session.run("abline(h = 2); plot(4:6)")
    assert sorted(p.name for p in tmp_path.glob("figures/**/*.png")) == ["r-001.png", "r-002.png"]


@pytest.mark.parametrize("own_r", [False, True])
def test_prepared_packages_are_loaded_but_not_attached(own_r):
    fresh = pk.RSession()
    fresh.use(installed().rscript if own_r else None)
    fresh.prepare("splines", "absent")
    asked = 'c(isNamespaceLoaded("splines"), "splines" %in% .packages())'
    assert fresh.run(asked).tolist() == [True, False]
    fresh.restart()


def test_errors_and_warnings_leave_the_session_standing(session):
    with pytest.raises(pk.RError, match="no luck"):
        session.run("kept <- 7; stop('no luck')")
    with pytest.warns(pk.RWarning, match="NaNs produced"):
        assert np.isnan(session.call("sqrt", -1))
    assert session.run("kept") == 7


def test_a_missing_package_is_named_with_its_command(session):
    command = "install.packages" if "Rscript" in repr(session) else "pykit setup --r-package"
    for asking in (lambda: session.run("library(nopkg)"), lambda: session.call("nopkg::f")):
        with pytest.raises(pk.RError, match=f"{command}.*nopkg"):
            asking()


def test_a_stream_comes_back_advanced_and_rs_own_is_left(session):
    stream, twin = pk.RandomStream(8), pk.RandomStream(8)
    session.run("set.seed(1)")
    drawn = [
        *stream.runif(1),
        *session.run("runif(2)", rng=stream),
        session.call("runif", 1, stream),
    ]
    assert [*drawn, *stream.runif(1)] == twin.runif(5).tolist()
    assert session.run("runif(1)") == pk.RandomStream(1).runif(1)[0]


@pytest.mark.parametrize("ending", ["crash", "time limit", "ctrl-c"])
@pytest.mark.usefixtures("interruptible")
def test_a_handle_says_that_its_session_has_ended(session, ending):
    fit = session.run("lm(dist ~ speed, cars)")
    if ending == "crash":
        with pytest.raises(pk.EngineError, match="mid-call"):
            session.run("quit(status = 3)")
    elif ending == "time limit":
        with pytest.raises(TimeoutError), pk.time_limit(0.2):
            session.run("repeat {}")
    else:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            session.run("repeat {}")
    assert "has ended" in repr(fit)
    with pytest.raises(pk.EngineError, match="has ended"):
        session.call("coef", fit)
    assert session.run("1 + 1") == 2


def test_user_code_disturbs_neither_the_methods_nor_the_bridge(session):
    X = np.random.default_rng(0).normal(size=(30, 2))
    before = pk.kmeans(X, 3, seed=1, engine="r")
    session.run("""
        kmeans <- writeBin <- length <- names <- lapply <- function(...) stop("masked")
        library(MASS); options(OutDec = ",", digits = 2, warn = 2); RNGkind("Wichmann-Hill")
        closeAllConnections()
    """)
    assert pk.compare(pk.kmeans(X, 3, seed=1, engine="r"), before).verdict == "identical"
    frame = pd.DataFrame({"x": [0.123456789, 2.5]})
    pd.testing.assert_frame_equal(session.run("d", d=frame), frame)
    session.restart()


def test_the_magic_copies_names_both_ways_and_shows_plots():
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "pykit")
    shell.user_ns["frame"] = pd.DataFrame({"x": [1.0, 3.0]})
    try:
        with capture_output() as shown:
            cell = "the.mean <- mean(frame$x); plot(frame$x); the.mean"
            shell.run_cell_magic("R", "-i frame -o the.mean", cell)
        assert (shown.stdout, shell.user_ns["the_mean"]) == ("[1] 2\n", 2)
        assert ["image/png" in output.data for output in shown.outputs] == [True]
    finally:
        InteractiveShell.clear_instance()
