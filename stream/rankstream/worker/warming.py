"""Loading the compiled kernels that a worker needs: the API's and the engine's, and those that route events."""

from rankstream.api import warming
from rankstream.kafka.partitioning import partitions_of
from rankstream.worker.routing import routed


def warm() -> None:
    for events in warming.warm():
        list(routed(events, 1))
    partitions_of([b"key"], 1)
