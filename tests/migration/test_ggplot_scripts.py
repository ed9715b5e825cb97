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
        ggsave("last.png", width = 3, height = 2, dpi = 50)
        """
    )
    port.save(tmp_path / "port")
    assert not port.needs_r
    assert port.verdict in ("identical", "close")
    (tmp_path / "last.png").unlink(missing_ok=True)
    done = python(tmp_path / "port" / "analysis.py", without_r=True)
    assert done.returncode == 0, done.stderr
    assert len(list((tmp_path / "figures").glob("*.png"))) == 3
    assert (tmp_path / "last.png").read_bytes().startswith(b"\x89PNG")
