"""The Faust worker. docs/architecture.md follows a batch through it."""

from rankstream.worker.app import run

__all__ = ["run"]
