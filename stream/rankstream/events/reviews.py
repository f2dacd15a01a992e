"""Reviews, and pairs of reviews."""

from rankstream.events.form import Form
from rankstream.events.tables import Reviews


def read_reviews(form: Form) -> Reviews:
    form.require("item", "reviewer", "score")
    return Reviews(form.size, parts=form.named_parts("item", "reviewer")).replace(
        score_a=form.number("score"), weight=form.weight()
    )


def read_pairs(form: Form) -> Reviews:
    names = ("item_a", "reviewer_a", "item_b", "reviewer_b")
    form.require(*names)
    parts = form.named_parts(*names)
    form.expect("item_b", form["item_a"].text.same(form["item_b"].text), "another item than item_a")
    return Reviews(form.size, parts=parts).replace(
        score_a=form.number("score_a"),
        score_b=form.number("score_b"),
        unscored_a=~form["score_a"].given,
        unscored_b=~form["score_b"].given,
    )
