"""The HTTP API and the page, over any shell. docs/http.md describes the routes."""

from rankstream.api.listening import Listener
from rankstream.api.shell import Elsewhere, News, Shell, Unavailable, Vitals

__all__ = ["Elsewhere", "Listener", "News", "Shell", "Unavailable", "Vitals"]
