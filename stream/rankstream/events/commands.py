"""Commands: corrections and instructions to a board, which are themselves events."""

import numpy as np

from rankstream.columns.table import Nested, concat
from rankstream.events.form import Form
from rankstream.events.tables import Action, Commands, Values

# For each action, the fields that it needs and those that it may have. Others are ignored, as unknown ones are.
FIELDS: dict[int, tuple[list[str], list[str]]] = {
    Action.VOID: (["event"], []),
    Action.RESTORE: (["event"], []),
    Action.BAN: (["entry"], ["since"]),
    Action.UNBAN: (["entry"], ["since"]),
    Action.ERASE: (["entry"], []),
    Action.FOLD: (["before"], []),
    Action.START: ([], ["entry", "rating", "count", "wins", "draws", "losses", "events", "method", "state", "dormant"]),
    Action.DESCRIBE: (["entry"], ["name", "tags"]),
    Action.HIDE: (["entry"], []),
    Action.SHOW: (["entry"], []),
    Action.ADJUST: (["entry", "by"], []),
    Action.SEASON: (["name"], []),
    Action.FREEZE: (["name"], []),
}
_ACTIONS = [action.name.lower() for action in Action]
_MOST_EVENTS = 5e8  # an entry's tallies are 32-bit


def read_commands(whole: Form) -> Commands:
    action = whole["action"].text.choose(_ACTIONS)
    whole.expect("action", action < 0, f"one of {', '.join(_ACTIONS)}")
    reads: dict[str, list[int]] = {}
    for each, (needed, optional) in FIELDS.items():
        whole.require(*needed, where=action == each)
        for field in needed + optional:
            reads.setdefault(field, []).append(each)
    form = whole.only({field: np.isin(action, actions) for field, actions in reads.items() if field in whole.fields})

    starts = action == Action.START
    form.require("entry", where=starts & ~form["events"].given)
    form.require("rating", where=starts & form["entry"].given)
    form.refuse(
        (action == Action.DESCRIBE) & ~form["name"].given & ~form["tags"].given, "describe needs a name or tags"
    )
    name, method = (form.name(field) or form[field].text for field in ("name", "method"))
    rating, by = (form[field].number if (read := form.number(field)) is None else read for field in ("rating", "by"))
    since = np.where(np.isin(action, reads["since"]), form.time("since"), 0)

    either = np.arange(form.size) + starts * form.size
    tags, listed = form.values("tags") or Commands(form.size).values, form["state"].items
    state: Nested[Values] = Nested(listed.starts, Values(len(listed.items), number=listed.items.number))
    return Commands(form.size, action=action.astype(np.uint8), parts=form.named_parts("entry")).replace(
        moment=np.where(action == Action.FOLD, form.time("before"), since),
        event=form.name("event"),
        label=concat([name, method])[either],
        values=concat([tags, state])[either],
        tagged=form["tags"].given,
        rating=rating + by,
        dormant=form["dormant"].number != 0,
        events=form.integer("events", 0),
        **{tally: form.integer(tally, 0, _MOST_EVENTS) for tally in ("count", "wins", "draws", "losses")},
    )
