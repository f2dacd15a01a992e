"""Findings as a picture. Only this module needs matplotlib."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rankstream.studies.findings import Findings

# Hollow, and each smaller than the last, so that series which coincide can all be seen.
_MARKERS = [("o", 8), ("s", 6), ("^", 5), ("x", 4)]


def draw(findings: Findings, path: Path) -> None:
    """The path's suffix gives the format."""
    panels, names = findings.panels(), list(dict.fromkeys(each.series for each in findings.estimates))
    figure = Figure(figsize=(2.6 + 2.8 * len(panels), 3.8), dpi=90, layout="constrained")
    legend: dict[str, Any] = {}
    for axes, (panel, estimates) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        if findings.baseline is not None:
            axes.axhline(findings.baseline, color="grey", linestyle=":", linewidth=1)
        for number, (name, (marker, size)) in enumerate(zip(names, _MARKERS, strict=False)):
            if line := [(each.x, each.mean, each.error) for each in estimates if each.series == name]:
                x, mean, error = zip(*line, strict=True)
                style = f"C{number}{marker}-"
                legend[name] = axes.errorbar(x, mean, error, fmt=style, markersize=size, fillstyle="none", capsize=2)
        axes.set(title=panel, xlabel=findings.x, xscale="log" if findings.log_x else "linear")
        ticks = sorted({each.x for each in estimates})
        axes.set_xticks(ticks, [f"1/{1 / x:g}" if findings.log_x and x < 1 else f"{x:g}" for x in ticks])
        axes.minorticks_off()
        axes.grid(alpha=0.2)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(names), frameon=False)
    figure.axes[0].set_ylabel(findings.y)
    figure.suptitle(findings.title, fontweight="bold")
    figure.savefig(path)
