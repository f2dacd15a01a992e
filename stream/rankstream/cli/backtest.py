from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankstream.cli.flags import NO_READING_FLAGS, Format, Reading
from rankstream.cli.trying import NO_TRYING_FLAGS, Trying, write


def backtest(
    files: list[str],
    /,
    *,
    trying: Trying = NO_TRYING_FLAGS,
    tune: Annotated[bool, Parameter(show_default=False)] = False,
    plot: Path | None = None,
    format: Format = "table",
    reading: Reading = NO_READING_FLAGS,
) -> None:
    """Show how well each method predicts the matches in files, each from those before it.

    Args:
        files: Files of matches, as for rate.
        tune: First fit each method's settings, on the matches before --from alone.
        plot: Save a calibration plot under this name, such as calibration.png.
        format: json is one method to a line.
    """
    from rankstream.evaluation.plot import CalibrationPlot

    figure = CalibrationPlot(plot) if plot else None
    boards = trying.trials(files, reading, tune)
    trials = [trial for board in boards for trial in sorted(board, key=lambda trial: trial.score.log_loss)]
    write(trials, format, with_board=len(boards) > 1)
    if figure:
        prefixes = [f"{trial.board}: " if len(boards) > 1 else "" for trial in trials]
        figure.save({at + each.method: (each.chance, each.outcome) for at, each in zip(prefixes, trials, strict=True)})
