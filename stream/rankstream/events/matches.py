"""The ways to write a match (two sides, a winner and a loser, or teams with places), read into one form."""

import numpy as np

from rankstream.columns.index import Keys, distinct
from rankstream.columns.table import Nested, concat
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Floats, Ints
from rankstream.events.cells import LIST, NUMBER, TEXT
from rankstream.events.form import Form, quoted
from rankstream.events.schema import MAX_NUMBER, MAX_PLAYERS
from rankstream.events.tables import Matches, Parts

_SHARES = np.array([1, 0, 0.5, np.nan])  # of "a", "b", "draw" and any other word


def read_matches(form: Form) -> Matches:
    sided, placed = form["a"].given | form["b"].given, form["teams"].given
    decided = form["loser"].given | (form["winner"].given & ~sided & ~placed)
    form.refuse(~(sided | placed | decided), "the players are missing: give a and b, winner and loser, or teams")
    form.refuse(placed & (sided | decided), "teams cannot go with a, b or loser")
    form.refuse(sided & decided, "loser cannot go with a and b: give result, or winner alone")
    form.require("a", "b", where=sided)
    form.require("winner", "loser", where=decided)

    scored = form["score_a"].given | form["score_b"].given
    form.require("score_a", "score_b", where=scored)
    score_a, score_b = form.number("score_a"), form.number("score_b")
    result = _result(form, sided, decided, scored)

    pieces = [_side(form, "a", 0, sided), _side(form, "b", 1, sided)]
    if decided.any():
        pieces += [_side(form, "winner", 0, decided), _side(form, "loser", 1, decided)]
    if placed.any():
        pieces.append(_teams(form, result))
    parts = form.parts(pieces)
    form.refuse(parts.lengths > MAX_PLAYERS, f"the match has more than the limit of {MAX_PLAYERS:,} players")
    form.refuse_repeats(parts, _twice)
    _mark_players(form, parts)

    return Matches(form.size, parts=parts, result=result).replace(
        scored=scored if scored.any() else None,
        score_a=score_a,
        score_b=score_b,
        home=form["home"].number != 0 if "home" in form.fields else None,
        context=form.name("context", may_be_empty=True),
        voter_name=form.name("voter"),
        weight=form.weight(),
        values=form.values("features"),
    )


def _result(form: Form, sided: Bools, decided: Bools, scored: Bools) -> Floats:
    """a's share: from `result`, or else the winner, or else the scores."""
    result = np.full(form.size, np.nan)
    if scored.any():
        result[scored] = (np.sign(form["score_a"].number - form["score_b"].number)[scored] + 1) / 2
    if "winner" in form.fields:
        winner = form["winner"]
        is_a, is_b = ((winner.kind == TEXT) & winner.text.same(form[side].text) for side in "ab")
        form.expect("winner", sided & winner.given & ~is_a & ~is_b & ~form["result"].given, "the id of a or of b")
        result[decided | (sided & is_a)] = 1
        result[sided & is_b] = 0
    if "result" in form.fields:
        cells = form["result"]
        share = np.where(cells.kind == NUMBER, cells.number, _SHARES[cells.text.choose(["a", "b", "draw"])])
        counts = cells.given & (sided | decided)
        form.expect("result", counts & ~((share >= 0) & (share <= 1)), '"a", "b", "draw" or a\'s share from 0 to 1')
        np.copyto(result, share, where=counts)
    form.refuse(sided & np.isnan(result), "the result is missing: give result, or score_a and score_b")
    return result


def _side(form: Form, field: str, side: int, where: Bools) -> tuple[Ints, Parts]:
    cells = form[field]
    if (listed := cells.kind == LIST).any():
        form.refuse(listed & (cells.items.lengths == 0), f"{field} is an empty team")
    rows, names = form.members(field)
    parts = Parts(len(rows), name=names, side=np.full(len(rows), side, np.uint16))
    if where.all():
        return rows, parts
    return rows[where[rows]], parts[where[rows]]


def _teams(form: Form, result: Floats) -> tuple[Ints, Parts]:
    """The players of `teams`. Two teams are an ordinary match, so their places become its `result`."""
    teams, places, placed = form["teams"].items, form["places"].items, form["teams"].given
    counts, rows = teams.lengths, teams.owners
    form.refuse(placed & (counts < 2), "teams must list at least two teams")
    form.require("places", where=placed)
    form.refuse(placed & (places.lengths != counts), "places must have one number for each team")
    form.refuse(places.any(~(np.abs(places.items.number) <= MAX_NUMBER)), "a place is larger than the limit of 1e15")

    side = np.arange(len(rows)) - teams.starts[rows]
    place = np.append(places.items.number, 0).take(places.starts[rows] + side, mode="clip")
    firsts = teams.starts[:-1][counts == 2]
    result[placed] = 0
    result[counts == 2] = (np.sign(place[firsts + 1] - place[firsts]) + 1) / 2
    place[counts[rows] == 2] = 0

    owners, team, names = form.groups("teams", "team")
    parts = Parts(len(team), name=names, side=side[team].astype(np.uint16))
    return owners, parts.replace(place=place[team] if place.any() else None)


def _twice(seats: Parts, players: int) -> str:
    player = quoted(seats.name.at(0))
    if seats.side[0] == seats.side[1]:
        return f"{player} is in a team twice"
    return f"{player} plays against itself" if players == 2 else f"{player} is on both teams"


def _mark_players(form: Form, parts: Nested[Parts]) -> None:
    if (played := form.values("played")) is not None:
        share = played.items.number
        form.refuse(played.any((share < 0) | (share > 1)), "played must give each player a share from 0 to 1")
        parts.items.missed = _by_seat(form, parts, "played", played.owners, played.items.key, 1 - share)
    if "protected" in form.fields:
        rows, names = form.members("protected")
        parts.items.protected = _by_seat(form, parts, "protected", rows, names, np.ones(len(rows), bool))


def _by_seat(form: Form, parts: Nested[Parts], field: str, rows: Ints, names: Text, values: Array) -> Array:
    seats = len(parts.items)
    fresh, number, _ = distinct(Keys(concat([parts.owners, rows]), concat([parts.items.name, names])), form.now)
    seat = fresh[number[seats:]]
    form.refuse(seat >= seats, lambda at: f"{field} names {quoted(names.at(at))}, who is not in the match", rows)
    column = np.zeros(seats, values.dtype)
    column[seat[seat < seats]] = values[seat < seats]
    return column
