"""The calibration plot."""

from collections.abc import Mapping
from pathlib import Path

from rankstream.compiled import Floats
from rankstream.errors import BadInput, RankstreamError
from rankstream.evaluation.scoring import calibration, score


class CalibrationPlot:
    """Made before the work that it will show, so that a missing library or a wrong name stops the job at once."""

    def __init__(self, path: Path) -> None:
        try:
            from matplotlib.figure import Figure
        except ImportError:
            raise RankstreamError('a plot needs matplotlib: pip install "rankstream[plot]"') from None
        self._path, self._figure = path, Figure(figsize=(6, 6), layout="constrained")
        if path.suffix[1:].lower() not in self._figure.canvas.get_supported_filetypes():
            raise BadInput(f"{path}: a plot's name must end in its format, such as .png, .svg or .pdf")

    def save(self, forecasts: Mapping[str, tuple[Floats, Floats]]) -> None:
        """A curve for each label's chances and outcomes."""
        axes = self._figure.subplots()
        axes.axline((0.5, 0.5), slope=1, color="grey", linewidth=1, linestyle="--")
        for label, (chance, outcome) in forecasts.items():
            predicted, observed, error = calibration(chance, outcome)
            label = f"{label} (log loss {score(chance, outcome).log_loss:.4f})".replace("$", r"\$")
            axes.errorbar(predicted, observed, 2 * error, marker="o", markersize=4, capsize=2, label=label)
        axes.set(title="Calibration", xlabel="The favourite's predicted chance", ylabel="Its share of the results")
        axes.grid(alpha=0.3)
        axes.legend()
        try:
            self._figure.savefig(self._path, dpi=150)
        except OSError as error:
            raise BadInput(f"{self._path}: {error.strerror}") from None
