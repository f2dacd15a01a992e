import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_READING_FLAGS, Format, Reading, assignments
from rankstream.cli.terminal import say
from rankstream.errors import BadInput


def ab(
    files: list[str],
    /,
    *,
    a: str,
    b: str,
    set_: Annotated[list[str] | None, Parameter(name="--set")] = None,
    config: Path | None = None,
    format: Format = "table",
    reading: Reading = NO_READING_FLAGS,
) -> None:
    """Say which of two reviewed items is better, by the cardinal estimator and by the sign test, mean and median.

    Args:
        files: Reviews, as for rate. If they are on several boards, --board picks one.
        a: One item's id.
        b: The other's.
        set_: KEY=VALUE: a setting, such as gamma=0.5, w=sigmoid or seed=7. May be repeated.
        config: The settings file. Without it, rankstream.toml if there is one.
        format: json is one record.
    """
    announce_compiling()
    from msgspec.structs import replace

    from rankstream.cli import formats
    from rankstream.cli.intake import Intake
    from rankstream.embedded import Rater
    from rankstream.settings import load, value

    keys = {key: value(text) for key, text in assignments("--set", set_ or [], "KEY=VALUE").items()}
    settings = load(config, every_board=keys)
    settings = replace(settings, boards={"**": {"seed": 0}} | settings.boards)
    intake = Intake(rater := Rater(settings), reading, settings=settings)
    intake.take(files, now=time.time_ns() // 1000, occasion=0)
    say(intake.summary())
    boards = [reading.board] if reading.board else rater.boards()
    if len(boards) != 1:
        raise BadInput(f"the files hold {len(boards):,} boards; expected one, or --board to pick it")
    rows = formats.rows_of([rater.ab(boards[0], a, b)])
    if format == "table":
        print(formats.table(rows))
    else:
        (formats.write_json if format == "json" else formats.write_csv)(rows)
