"""The race's job in Quix Streams: at-least-once, with state in RocksDB behind a changelog."""

import sys
import threading
import time

from board import NAME, PUBLISH_EVERY, Board
from quixstreams import Application

brokers, application, source, sink, layout = sys.argv[1:]
app = Application(brokers, consumer_group=application, auto_offset_reset="earliest", loglevel="WARNING")
board = Board()


def publish() -> None:
    # A thread, because a dataframe runs only when a record arrives, and the last leaderboard follows the last record.
    with app.get_producer() as producer:
        while True:
            time.sleep(PUBLISH_EVERY)
            if leaderboard := board.news():
                producer.produce(sink, leaderboard, NAME)


matches = app.dataframe(app.topic(source))
if layout == "scattered":
    matches = matches.group_by("board")
matches.update(lambda match, state: board.rate(match, state.get, state.set), stateful=True)
threading.Thread(target=publish, daemon=True).start()
app.run()
