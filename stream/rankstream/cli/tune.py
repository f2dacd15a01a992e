import json
import re
from typing import TYPE_CHECKING, Any

from rankstream.cli.flags import NO_READING_FLAGS, Format, Reading
from rankstream.cli.terminal import counted, say
from rankstream.cli.trying import NO_TRYING_FLAGS, Trying, write

if TYPE_CHECKING:
    from rankstream.evaluation.trials import Trial


def tune(
    files: list[str],
    /,
    *,
    trying: Trying = NO_TRYING_FLAGS,
    format: Format = "table",
    reading: Reading = NO_READING_FLAGS,
) -> None:
    """Fit each method's settings on the first part of the matches, and print the best on the rest as TOML.

    Args:
        files: Files of matches, as for rate.
        format: table is TOML for the settings file; json is one board to a line.
    """
    best = []
    for trials in trying.trials(files, reading, tune=True):
        trials.sort(key=lambda trial: trial.score.log_loss)
        for trial in trials:
            events, loss, *_ = trial.score
            say(f"{trial.board}: {trial.method} has a log loss of {loss:.4f} on the last {_matches(events)}")
        best.append(trials[0])
    if format == "table":
        print(*(_section(trial, trying.keys()) for trial in best), sep="\n\n")
    else:
        write(best, format, with_board=True)


def _matches(count: int) -> str:
    return counted(count, "match", "matches")


def _section(trial: "Trial", given: dict[str, Any]) -> str:
    from rankstream.methods import METHODS, method_class

    fields = {name: set(method_class("matches", name).__struct_fields__) for name in METHODS["matches"]}
    foreign = set().union(*fields.values()) - fields[trial.method]
    keys = {"method": trial.method} | {key: given[key] for key in given if key not in foreign} | trial.settings
    lines = [f"{_key(key)} = {_toml(value)}" for key, value in keys.items()]
    comment = f"# Log loss {trial.score.log_loss:.4f} on the {_matches(trial.score.events)} that tuning did not see"
    return "\n".join([comment, f"[boards.{_key(trial.board)}]", *lines])


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | int | float) else value.isoformat()
