"""Ratings straight from columns of one-on-one matches, for a notebook or a batch job."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rankstream.columns.arrays import blank, renumbered
from rankstream.columns.index import Index, unscoped
from rankstream.columns.table import concat
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Floats, Ints
from rankstream.errors import BadInput
from rankstream.events.schema import MAX_NUMBER
from rankstream.events.times import NO_TIME
from rankstream.methods import METHODS
from rankstream.methods.families import Fit, Fitted, Sequential, State, Trace
from rankstream.methods.matches import Matches
from rankstream.settings import parse

_AT_ONCE = 1 << 13  # ids, so that their bytes and their index stay in the processor's cache


def rate_columns(
    a: ArrayLike,
    b: ArrayLike,
    result: ArrayLike | None = None,
    *,
    score_a: ArrayLike | None = None,
    score_b: ArrayLike | None = None,
    home: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> dict[str, Array]:
    """Rate undated matches in the order given, and return "id", "rating" and the method's fields, best first.

    Each column is a list, an array or a series. `result` is a's share from 0 to 1; without it the scores decide, and
    without those a wins. `settings` holds `method` and that method's own. There is no log, so nothing can be corrected.

    >>> rate_columns(["ann"], ["bob"], settings={"k": 20})["rating"].tolist()
    [1510.0, 1490.0]
    """
    method = _method(dict(settings or {}))
    player, ids = _numbered(_listed(a), _listed(b))
    count, seats = len(player) // 2, len(player)
    if (score_a is None) != (score_b is None):
        raise BadInput("score_a and score_b go together")
    scores = [_numbers(name, each, count, -MAX_NUMBER) for name, each in (("score_a", score_a), ("score_b", score_b))]
    if result is None:
        result = np.ones(count) if score_a is None else (np.sign(scores[0] - scores[1]) + 1) / 2
    matches = Matches(
        entries=len(ids),
        starts=np.arange(0, seats + 1, 2),
        player=player,
        side=np.tile(np.arange(2, dtype=np.uint16), count),
        place=blank(seats, float),
        missed=blank(seats, float),
        protected=blank(seats, bool),
        result=_numbers("result", result, count, 0, 1),
        time=np.full(count, NO_TIME),
        home=_numbers("home", home, count, 0, 1) != 0,
        scored=np.full(count, score_a is not None),
        score_a=scores[0],
        score_b=scores[1],
        weight=_numbers("weight", weight, count, 1 / MAX_NUMBER),
        context=Text.blank(count),
        features={},
    )
    fit = _fit(method, matches) if count else Fit(np.empty(0))
    key = fit.key if fit.key is not None else fit.rating if method.ascending else -fit.rating
    by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__), int)
    order = by_id[np.argsort(key[by_id], kind="stable")]
    columns = {"id": np.array(ids, object), "rating": fit.rating, **fit.fields}
    return {name: column[order] for name, column in columns.items() if not name.startswith("_")}


def _method(keys: dict[str, Any]) -> Any:
    if keys.setdefault("method", "elo") not in METHODS["matches"]:
        raise BadInput(f"method is {keys['method']!r}; expected one of {', '.join(METHODS['matches'])}")
    method = parse({}, keys).board("").method("matches")[1]
    if stray := [key for key in keys if key not in ("method", *method.__struct_fields__)]:
        raise BadInput(f"{stray[0]} is a setting of a board, not of a method; use a Rater")
    return method


def _fit(method: Sequential | Fitted, matches: Matches) -> Fit:
    if isinstance(method, Fitted):
        return method.fit(matches)
    fresh = method.fresh()
    state = State(np.repeat(fresh.entries, matches.entries, axis=0), fresh.shared)
    method.rate(state, matches, np.arange(len(matches.result), dtype=np.int32), Trace())
    return Fit(state.entries[:, 0], method.fields(state.entries))


def _listed(column: Any) -> list[Any]:
    if isinstance(column, str):
        raise BadInput("a and b must each be a column of ids, not one id")
    to_list = getattr(column, "tolist", None) or getattr(column, "to_list", None)
    return to_list() if to_list else column if isinstance(column, list) else list(column)


def _numbered(a: list[Any], b: list[Any]) -> tuple[Ints, list[str]]:
    """The player of each seat, and the id of each player."""
    if len(a) != len(b):
        raise BadInput(f"a has {len(a):,} rows and b has {len(b):,}")
    index, known, seats, start = Index(0), Text.blank(0), np.empty((len(a), 2), np.int32), 0
    while start < len(a):
        stop = start + max(_AT_ONCE, len(known))
        for side, (name, column) in enumerate((("a", a), ("b", b))):
            text = _text(name, column[start:stop], start)
            fresh, seats[start:stop, side], _ = index.claim(unscoped(known), unscoped(text))
            known = concat([known, text[fresh]]) if len(fresh) else known
        start = stop
    ids = [id[:-1] for id in known.strings()]
    if "" in ids:
        _refuse((seats == ids.index("")).any(axis=1), "an id is empty")
    _refuse(seats[:, 0] == seats[:, 1], "a player plays against itself")
    # By first appearance, as on a board, since some methods break ties by number.
    player, numbers = renumbered(seats.ravel())
    return player, [ids[number] for number in numbers.tolist()]


def _text(name: str, ids: list[Any], start: int) -> Text:
    """One join is several times as fast as any loop over the strings. Each id keeps the NUL that ends it."""
    try:
        data = np.frombuffer(bytearray("\0".join(ids) + "\0", "utf-8"), np.uint8)
    except TypeError:
        wrong = [isinstance(id, bool) or not isinstance(id, str | int | np.integer) for id in ids]
        _refuse(np.array(wrong), f"{name} is neither text nor a whole number", start)
        return _text(name, list(map(str, ids)), start)
    except UnicodeEncodeError:
        raise BadInput(f"{name} holds text that is not valid Unicode") from None
    ends = np.flatnonzero(data == 0) + 1
    if len(ends) != len(ids):
        raise BadInput(f"{name} holds an id with a NUL character")
    return Text(np.append(0, ends), data)


def _numbers(name: str, column: Any, count: int, low: float, high: float = MAX_NUMBER) -> Floats:
    if column is None:
        return blank(count, float)
    try:
        numbers = np.fromiter(column, float, len(column)) if isinstance(column, list) else np.array(column, float)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{name} must hold numbers: {error}") from None
    if numbers.shape != (count,):
        raise BadInput(f"a has {count:,} rows and {name} has the shape {numbers.shape}")
    _refuse(~((numbers >= low) & (numbers <= high)), f"{name} is not a number from {low:g} to {high:g}")
    return numbers


def _refuse(bad: Bools, cause: str, start: int = 0) -> None:
    if bad.any():
        raise BadInput(f"row {start + bad.argmax()}: {cause}")
