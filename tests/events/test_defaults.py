import numpy as np

from rankstream.events.defaults import ContentIds, with_ids, with_times
from tests.events.reading import decoded

WIN = {"winner": "x", "loser": "y"}


def test_only_an_event_without_a_time_gets_the_default():
    assert with_times(decoded("match", WIN, WIN | {"time": 0}).events, 9).time.tolist() == [9, 0]


def test_derived_ids_sort_as_their_numbers_and_leave_given_ones_alone():
    events, _ = decoded("match", WIN, WIN | {"id": "mine"}, WIN, WIN)
    first, given, *rest = with_ids(events, "m", (3, 2), (np.array([9, 0, 10, 256]), 4)).id.strings()
    assert (given, [first, *rest]) == ("mine", sorted({first, *rest}))


def ids(occasion, *rows):
    return ContentIds(occasion).fill(decoded("match", *rows).events).id.strings()


def test_a_dated_row_has_the_same_id_in_any_file_and_its_twin_another():
    row, other = WIN | {"time": 1}, {"a": "x", "b": "y", "score_a": 1, "score_b": 0, "time": 1}
    first, second = ids(1, row, row)
    assert first != second
    assert ids(2, other, row | {"sequence": 5}, row)[1:] == [first, second]


def test_twins_are_counted_across_batches():
    row, giver = WIN | {"time": 1}, ContentIds(1)
    assert [giver.fill(decoded("match", row).events).id.strings()[0] for _ in range(2)] == ids(1, row, row)


def test_an_undated_row_is_new_on_each_occasion():
    assert ids(1, WIN) != ids(2, WIN)


def test_undated_rows_differ_and_leave_the_ids_of_dated_ones_alone():
    dated = WIN | {"time": 0}
    first, second, third = ids(1, WIN, dated, WIN)
    assert first != third
    assert [second] == ids(1, dated)
