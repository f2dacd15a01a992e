import datetime
import io
import sys

import pytest
from xlsxwriter import Workbook

from rankstream.errors import BadInput

PGN = """[Event "Club"]
[Board "3"]
[Date "2024.01.31"]
[White "Ann, A."]
[Black "Bob"]
[Result "1/2-1/2"]

1. e4 {a comment
[White "Nobody"]} e5 1/2-1/2

[Event "Cup"]
[Date "1999.??.??"]
[White "Bob"]
[Black "Cy"]
[Result "0-1"]

0-1

[White "Cy"]
[Black "Bob"]
[Result "*"]

*

[Date "????.??.??"]
[White "?"]
[Black "Bob"]
[Result "1-0"]

1-0
"""


def workbook(**sheets):
    data = io.BytesIO()
    with Workbook(data, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return data.getvalue()


def test_pgn_gives_its_games(read):
    found = read(PGN, name="f.pgn")
    assert [[event[field] for field in ("board", "time", "a", "b", "result")] for event in found.events] == [
        ["matches", "2024-01-31T00:00:00Z", "Ann, A.", "Bob", "draw"],
        ["matches", "1999-01-01T00:00:00Z", "Bob", "Cy", "b"],
    ]
    assert (found.unplayed, found.faults) == (1, ["f.pgn game 4: a is missing"])


def test_any_tag_can_be_named(read):
    assert [event["board"] for event in read(PGN, columns={"board": "event"}).events] == ["Club", "Cup"]


def test_the_first_sheet_that_fits_is_read(read):
    rows = [["Two\nlines"], [], ["date", "paper", "reviewer", "score"], [datetime.date(2024, 4, 3), 7, "007", 6.5]]
    found = read(workbook(notes=[["Read me"]], blank=[], reviews=[*rows, [None, 8, "r", "x"]]), name="f.xlsx")
    assert [[event[field] for field in ("time", "item", "reviewer", "score")] for event in found.events] == [
        ["2024-04-03T00:00:00Z", "7", "007", 6.5]
    ]
    assert found.faults == ['f.xlsx row 5: score is "x"; expected a number']
    assert 'of 3 sheets, only "reviews" is read' in found.notes


def test_another_zip_file_is_refused(read):
    with pytest.raises(BadInput, match="not a spreadsheet"):
        read(b"PK\x03\x04 and no more")


@pytest.mark.parametrize(
    ("module", "file", "extra"), [("chess.pgn", PGN, "pgn"), ("python_calamine", b"PK\x03\x04", "xlsx")], ids=range(2)
)
def test_a_missing_extra_is_named(read, monkeypatch, module, file, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BadInput, match=rf"pip install 'rankstream\[{extra}\]'"):
        read(file)
