"""The race's job in Faust as its guide teaches it: an agent that takes one event at a time, and a table."""

import sys

import faust
from board import NAME, PUBLISH_EVERY, Board

brokers, application, source, sink, layout = sys.argv[1:]
app = faust.App(
    application,
    broker=f"kafka://{brokers}",
    web_enabled=False,
    topic_partitions=1,
    topic_disable_leader=True,
    stream_recovery_delay=0,
    table_standby_replicas=0,
)
ratings = app.Table("ratings")
leaderboards = app.topic(sink, key_serializer="raw", value_serializer="raw")
board = Board()


@app.agent(app.topic(source, key_serializer="raw"))
async def rate(matches: faust.Stream) -> None:
    if layout == "scattered":
        matches = matches.group_by(lambda match: match["board"].encode(), name="board", partitions=1)
    async for match in matches:
        board.rate(match, ratings.get, ratings.__setitem__)


@app.timer(PUBLISH_EVERY)
async def publish() -> None:
    if leaderboard := board.news():
        await leaderboards.send(key=NAME, value=leaderboard)


faust.Worker(app, loglevel="WARNING").execute_from_commandline()
