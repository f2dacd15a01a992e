"""Scores: an entry's value, or its values of several features."""

from rankstream.events.form import Form
from rankstream.events.tables import Scores


def read_scores(form: Form) -> Scores:
    form.require("entry")
    unvalued = ~form["value"].given
    form.refuse(unvalued & (form["values"].items.lengths == 0), "value is missing: give value, or values")
    return Scores(form.size, parts=form.named_parts("entry")).replace(
        value=form.number("value"), values=form.values("values"), unvalued=unvalued if unvalued.any() else None
    )
