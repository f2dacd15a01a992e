"""Names that are probably one name typed in two ways. Ids are exact, so they stay apart, but the user is told."""

import unicodedata

from rankstream.events.form import quoted
from rankstream.events.tables import Events

_COMPARED = 100_000  # such slips come from typing, and no typed file is longer


def lookalikes(events: Events) -> list[str]:
    """A note, if there are any."""
    spellings: dict[str, list[str]] = {}
    for name in map(bytes.decode, dict.fromkeys(events.parts.items.name[:_COMPARED].raw())):
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
        spellings.setdefault(plain, []).append(name)
    groups = [names for names in spellings.values() if len(names) > 1]
    if not groups:
        return []
    more = f" (one of {len(groups):,} such pairs)" if len(groups) > 1 else ""
    return [f"{quoted(groups[0][0])} and {quoted(groups[0][1])} look like one name, but count as two{more}"]
