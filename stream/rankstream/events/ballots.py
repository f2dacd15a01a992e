"""Ballots: a voter's ranking of some items, in which an inner list is a tie."""

from rankstream.events.form import Form, quoted
from rankstream.events.schema import MAX_BALLOT
from rankstream.events.tables import Ballots, Parts


def read_ballots(form: Form) -> Ballots:
    form.require("ranking")
    rows, group, names = form.groups("ranking", "tie")
    place = group - form["ranking"].items.starts[rows] + 1.0
    parts = form.parts([(rows, Parts(len(rows), name=names, place=place))])
    form.refuse(parts.lengths == 0, "ranking is empty")
    form.refuse(parts.lengths > MAX_BALLOT, f"the ballot has more than the limit of {MAX_BALLOT:,} items")
    form.refuse_repeats(parts, lambda seats, _: f"{quoted(seats.name.at(0))} is on the ballot twice")
    return Ballots(form.size, parts=parts).replace(voter_name=form.name("voter"))
