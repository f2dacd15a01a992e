"""Chess games in PGN, of which only the tags are read."""

import io
from collections.abc import Mapping

from rankstream.files.contents import missing_extra
from rankstream.files.options import Options
from rankstream.files.search import simplified
from rankstream.files.sheets import Sheet, of_rows


def games(data: bytes, options: Options) -> Sheet:
    try:
        from chess.pgn import read_headers
    except ImportError:
        raise missing_extra("PGN", "pgn") from None
    text, named = io.StringIO(data.decode()), set(map(simplified, options.columns.values()))
    return of_rows([_row(tags, named) for tags in iter(lambda: read_headers(text), None)], options)


def _row(tags: Mapping[str, str], named: set[str]) -> dict[str, str | None]:
    """Other tags are read only if they are `named`, since Board and Annotator would pass for fields."""
    row = {tag: tags.get(tag, "?") for tag in ("White", "Black", "Result")}
    date, time = ("UTCDate", "UTCTime") if "UTCDate" in tags else ("Date", "Time")
    # A game of which only the year or the month is known counts from its first day.
    row["Date"] = "?" if (day := tags.get(date, "?")).startswith("?") else day.replace("??", "01")
    row["Time"] = "?" if "?" in row["Date"] + tags.get(time, "?") else tags[time]
    row |= {tag: value for tag, value in tags.items() if simplified(tag) in named and tag not in row}
    return {tag: None if value == "?" else value for tag, value in row.items()}
