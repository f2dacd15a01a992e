"""Who won, from the many ways to say it, as side a's share. NaN stands for a cell that does not say."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from rankstream.compiled import Floats
from rankstream.files.column import VALUE, Column, evaluate
from rankstream.files.numbers import TRUTHS
from rankstream.files.search import simplified
from rankstream.files.vocabulary import MARKS, Pair

_DRAWS = ["draw", "drawn", "drew", "d", "x", "tie", "tied", "t", "equal", "same", "tiebothbad", "bothbad", "bothgood"]
_WORDS = [("win", "loss"), ("won", "lost"), ("win", "lose"), ("true", "false"), ("first", "second")]
_UNPLACED = dict.fromkeys(["dnf", "ret", "retired", "dq", "dsq", "nc"], np.inf) | {"dns": np.nan}
_SCORE_LINE = r"^(\d+(?:\.\d+)?) ?[-:\u2013] ?(\d+(?:\.\d+)?)$"


def read_outcome(
    column: Column, sides: tuple[Column, Column], marks: Pair, is_winner: bool, faults: dict[int, str]
) -> Floats:
    """A `winner` is a player's name before it is a word, and never a share; a `result` is the other way round."""
    by_word = _shares(column, sides, marks, is_winner).to_numpy()[column.codes]
    given = column.rows(column.words.is_not_null())
    shares, by_name = by_word, np.full(len(by_word), np.nan)
    for side, share in zip(sides, (1, 0), strict=True):
        if side.values.is_in(column.values.drop_nulls().implode()).any():
            same = column.values.gather(column.codes) == side.values.gather(side.codes)
            by_name[same.fill_null(False).to_numpy()] = share
    if (named := ~np.isnan(by_name)).any():
        unworded = np.isnan(by_word)
        # Where every cell is a word and some are no player's name, a player called "A" or 1 is a coincidence.
        names_first = is_winner and ((given & unworded).any() or (named | ~given | (by_word == 0.5)).all())
        shares = np.where(named & (unworded | names_first), by_name, by_word)
    expected = "a player's name, a side or a draw" if is_winner else '"a", "b", "draw", 1-0 or a\'s share from 0 to 1'
    if is_winner and (column.words == "0").any():
        expected += f" (if it is a's share, give --column result={column.header})"
    column.refuse(given & np.isnan(shares), expected, faults)
    return shares


def read_places(column: Column, faults: dict[int, str]) -> Floats:
    """A runner's place. Those who did not finish share infinity, and those who did not start have NaN."""
    words = column.words.str.replace(r"^[t=] ?(\d+)$|^(\d+)(?:st|nd|rd|th|=|\.)$", "$1$2")
    numbers = evaluate(words.cast(pl.Float64, strict=False), pl.when(VALUE.is_finite()).then(VALUE))
    places = numbers.fill_null(words.replace_strict(_UNPLACED, default=None, return_dtype=pl.Float64))
    column.refuse(column.rows(places.is_null()), "a place, DNF or DNS", faults)
    return places.to_numpy()[column.codes]


def read_wins(column: Column, faults: dict[int, str]) -> Floats:
    """Whether a runner won, as a place."""
    shares = dict.fromkeys(_DRAWS, 0.5) | TRUTHS | _meanings([*_WORDS, ("w", "l"), ("victory", "defeat")])
    places = 2 - column.words.replace_strict(shares, default=None, return_dtype=pl.Float64)
    column.refuse(column.rows(places.is_null()), "a win, a draw or a loss", faults)
    return places.to_numpy()[column.codes]


def _meanings(pairs: Iterable[Pair]) -> dict[str, float]:
    return {word: share for pair in pairs for word, share in zip(pair, (1.0, 0.0), strict=True)}


def _shares(column: Column, sides: tuple[Column, Column], marks: Pair, is_winner: bool) -> pl.Series:
    halves = column.words.str.replace_all(r"1[/\u2044]2", "0.5").str.replace(r"^=$", "draw")
    numbers = halves.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    words = evaluate(halves, VALUE.str.replace(r"^([12])\.0$", "$1").str.replace_all(r"[\W_]|\bwins?$", ""))
    words = evaluate(words, pl.when(numbers.is_null() | numbers.is_in([1.0, 2.0])).then(VALUE.replace("", "win")))
    words = evaluate(words, pl.when(halves.str.contains(r"\w")).then(VALUE))

    # One letter means different things in different files: "a" is side a, or away; "l" is a loss, or left.
    letters = [(marks[0][0], marks[1][0]), ("a", "b"), ("w", "l"), ("h", "a"), ("1", "2")]
    initials = max((pair for pair in letters if pair[0] != pair[1]), key=lambda pair: words.unique().is_in(pair).sum())
    headers = (simplified(sides[0].header), simplified(sides[1].header))
    pairs = [*(pair for pair in MARKS if len(pair[0]) > 1), *_WORDS, ("modela", "modelb"), marks, headers, initials]
    meanings = dict.fromkeys(_DRAWS, 0.5) | _meanings(pairs)
    shares = words.replace_strict(meanings, default=None, return_dtype=pl.Float64)

    a, b = halves.str.extract_groups(_SCORE_LINE).struct.unnest().cast(pl.Float64, strict=False)
    shares = shares.fill_null(((a - b).sign() + 1) / 2)
    if is_winner or (numbers == 2).any():
        return shares
    return shares.fill_null(evaluate(numbers, pl.when(VALUE.is_between(0, 1)).then(VALUE)))
