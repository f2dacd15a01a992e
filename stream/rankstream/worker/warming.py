"""Loading the compiled kernels that a worker needs: the API's and the engine's, and those that route events."""

from rankstream.api import warming
from rankstream.worker.routing import routed


def warm() -> None:
    for events in warming.warm():
        list(routed(events, 1))
