from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection


def worker(*, connection: Connection = NO_CONNECTION_FLAGS) -> None:
    """Rate the events on Kafka's topics until stopped. Start more workers to scale out."""
    announce_compiling()
    settings = connection.settings()
    from rankstream.worker import run

    run(settings)
