import time
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_READING_FLAGS, Count, Format, Reading, assignments
from rankstream.cli.terminal import say


def rate(
    files: list[str],
    /,
    *,
    method: str | None = None,
    set_: Annotated[list[str] | None, Parameter(name="--set")] = None,
    config: Path | None = None,
    show: Literal["entries", "reviewers", "verdicts"] = "entries",
    format: Format = "table",
    limit: Count | None = None,
    reading: Reading = NO_READING_FLAGS,
) -> None:
    """Rate the matches or reviews in files, and print the leaderboards.

    Args:
        files: CSV, TSV, JSON, JSON Lines or Parquet, gzipped or not. - is standard input.
        method: elo for matches; calibrated, mean or zscore for reviews. Without it, the first of each.
        set_: KEY=VALUE: a setting for every board, such as k=20. May be repeated.
        config: The settings file. Without it, rankstream.toml if there is one.
        show: What to print.
        format: json is one record to a line.
        limit: How many to print; 0 is all. Without it, each board's top 100, or all reviewers or verdicts.
    """
    announce_compiling()
    from msgspec.structs import replace

    from rankstream.cli.intake import Intake
    from rankstream.cli.results import SHOWS
    from rankstream.embedded import Rater
    from rankstream.settings import load, value

    keys = {key: value(text) for key, text in assignments("--set", set_ or [], "KEY=VALUE").items()}
    settings = load(config, every_board=keys | ({"method": method} if method else {}))
    # The same files must give the same verdicts. As the first pattern, this yields to any seed that the user sets.
    settings = replace(settings, boards={"**": {"seed": 0}} | settings.boards)
    intake = Intake(Rater(settings), reading)
    intake.take(files, now=time.time_ns() // 1000, occasion=0)
    say(intake.summary())
    SHOWS[show](intake.rater, format, limit)
