"""Records are decoded many at a call, which must never join or split them."""

import pytest

from tests.events.reading import decoded, plain

GOOD = b'{"winner":"a","loser":"b"}'


@pytest.mark.parametrize(
    "halves",
    [
        (b'{"winner":"a","loser":"b","x":[{}', b"{}]}"),
        (b'{"winner":"a","loser":"b","x":"}', b'{"}'),
        (b'{"winner":"a","loser":"b","context":"}', b'{"}'),
        (b'{"winner":"a",', b'"loser":"b"}'),
    ],
)
@pytest.mark.parametrize("between", [b"", b"\n"])
def test_a_record_of_two_events_cannot_make_up_for_two_halves_of_one(halves, between):
    events, refusals = decoded("match", GOOD, *halves, GOOD + between + GOOD, GOOD)
    assert ([source for source, _ in refusals], events.source.tolist()) == ([1, 2, 3], [0, 4])


def test_white_space_around_and_inside_a_record_is_allowed():
    events, refusals = decoded("match", b' \t{\n"winner": "a",\r\n"loser": "b"\n}\r\n', GOOD)
    assert (refusals, [(each["a"], each["b"]) for each in plain(events)]) == ([], [("a", "b")] * 2)
