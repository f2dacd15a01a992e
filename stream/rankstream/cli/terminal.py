"""Writing to a terminal, where a user's text must stay text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Control characters, and those that turn the direction of what follows.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


@contextmanager
def live() -> Iterator[Callable[[str], None]]:
    """Gives a function that shows some text in place of the last; or, away from a terminal, after it."""
    if not sys.stdout.isatty():
        yield lambda text: print(text, end="\n\n", flush=True)
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(), auto_refresh=False) as screen:
        yield lambda text: screen.update(Text(text, no_wrap=True, overflow="ellipsis"), refresh=True)
