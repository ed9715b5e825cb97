import pytest

pytestmark = pytest.mark.r


def test_plots_are_shown_and_saved_with_neither_r_nor_a_display(migrated, python, tmp_path):
    (tmp_path / "d.csv").write_text("x,y,g\n1,2,a\n2,5,b\n4,3,a\n5,9,b\n")
    port = migrated(
        """
        library(ggplot2)
        d <- read.csv("d.csv")
        set.seed(1)
        ggplot(d, aes(x, g)) + geom_boxplot() + geom_jitter()
        cat(runif(1), "\\n")
        for (k in 1:2) print(ggplot(d, aes(x * k, y)) + geom_point())
        list(a = ggplot(d, aes(x, y)) + geom_line())
        ggsave("last.png", width = 3, height = 2, dpi = 50)
        """
    )
    port.save(tmp_path / "port")
    assert not port.needs_r
    assert port.verdict in ("identical", "close")
    (tmp_path / "last.png").unlink(missing_ok=True)
    done = python(tmp_path / "port" / "analysis.py", without_r=True)
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("figures/**/*.png"))) == 4
    assert (tmp_path / "last.png").read_bytes().startswith(b"\x89PNG")


def test_ticks_are_labelled_as_by_scales(migrated):
    port = migrated(
        """
        library(ggplot2)
        p <- ggplot(data.frame(x = 0:1, y = c(0, 2e6)), aes(x, y)) + geom_point() +
          scale_x_continuous(labels = scales::comma) +
          scale_y_continuous(labels = scales::label_dollar(scale = 1e-3, suffix = "k"))
        """
    )
    made = {}
    exec(port.code, made)
    x, y = (made["p"].scales.get_scales(axis).labels for axis in "xy")
    assert x([0, 0.5, 1]) == ["0.0", "0.5", "1.0"]
    assert y([0, 2e6]) == ["$0k", "$2,000k"]
