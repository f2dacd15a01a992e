"""Commands: corrections to a board, which are themselves events."""

import numpy as np

from rankstream.events.form import Form
from rankstream.events.tables import Action, Commands

# What each action reads. Other fields are ignored, as unknown ones are.
FIELDS = {
    "event": [Action.VOID, Action.RESTORE],
    "entry": [Action.BAN, Action.UNBAN, Action.ERASE, Action.START],
    "since": [Action.BAN, Action.UNBAN],
    "before": [Action.FOLD],
    **{field: [Action.START] for field in ("rating", "wins", "draws", "losses", "events")},
}
_ACTIONS = [action.name.lower() for action in Action]
_MOST_MATCHES = 5e8  # an entry's tallies are 32-bit


def read_commands(whole: Form) -> Commands:
    action = whole["action"].text.choose(_ACTIONS)
    whole.expect("action", action < 0, f"one of {', '.join(_ACTIONS)}")
    reads = {field: np.isin(action, actions) for field, actions in FIELDS.items()}
    form = whole.only(reads)

    starts, folds = action == Action.START, action == Action.FOLD
    form.require("event", where=reads["event"])
    form.require("before", where=folds)
    form.require("entry", where=reads["entry"] & ~form["events"].given)
    form.require("rating", where=starts & form["entry"].given)
    moment = np.where(folds, form.time("before"), np.where(reads["since"], form.time("since"), 0))

    return Commands(form.size, action=action.astype(np.uint8), parts=form.named_parts("entry"), moment=moment).replace(
        event=form.name("event"),
        rating=form.number("rating"),
        events=form.integer("events", 0),
        **{tally: form.integer(tally, 0, _MOST_MATCHES) for tally in ("wins", "draws", "losses")},
    )
