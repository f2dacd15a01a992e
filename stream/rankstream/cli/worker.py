from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, NO_LISTENING_FLAGS, Connection, Listening


def worker(*, connection: Connection = NO_CONNECTION_FLAGS, listening: Listening = NO_LISTENING_FLAGS) -> None:
    """Rate the events on Kafka's topics until stopped, and serve the HTTP API. Start more workers to scale out."""
    announce_compiling()
    settings = connection.settings(listening.overrides())
    from rankstream.worker import run

    run(settings)
