"""The engine inside a program, with no broker."""

from rankstream.embedded.rater import Rater

__all__ = ["Rater"]
