import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("study", ["canonical", "noise", "ab", "ranking", "tradeoff", "calibration", "borda"])
def test_each_study_prints_error_bars_and_draws_a_plot(run, study):
    result = run("simulate", study, "--trials", 5, "--plot", "plot.png")
    assert result.status == 0
    assert " ± " in result.out
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_seed_decides_the_figures(run):
    first, again, other = (
        run("simulate", "canonical", "--trials", 99, "--seed", seed, "--format", "json").records for seed in (1, 1, 2)
    )
    assert first == again != other
    assert list(first[0]) == ["setting", "shift", "series", "mean", "error"]


def test_only_a_plot_needs_matplotlib(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "rankstream.studies.plotting", raising=False)
    assert run("simulate", "noise", "--trials", 5).status == 0
    assert "rankstream[plot]" in run("simulate", "noise", "--plot", "plot.png").err


@pytest.mark.parametrize("path", ["plot.txt", "nowhere/plot.png"])
def test_a_plot_that_cannot_be_written_is_refused(run, path):
    result = run("simulate", "noise", "--trials", 5, "--plot", path)
    assert result.status == 2
    assert f"--plot {path}" in result.err
