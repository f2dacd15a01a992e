"""Files into a rater, with the account that `rate` and `send` give of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rankstream.cli.flags import Reading
from rankstream.cli.terminal import counted, say
from rankstream.embedded import Rater
from rankstream.engine import Receipt
from rankstream.errors import BadInput
from rankstream.events.tables import Events, Refusal
from rankstream.files.contents import Contents
from rankstream.files.reading import read_files

_CONFLICT = "repeats with different content"
_SHOWN = 5  # of the rows that are skipped


@dataclass
class Intake:
    rater: Rater
    flags: Reading
    keep: bool = False
    """Keep the events that were taken, to send them on."""
    kept: list[Events] = field(default_factory=list)
    _total: Receipt = field(default_factory=Receipt)
    _rows: int = 0
    _unplayed: int = 0

    def take(self, paths: Sequence[str], now: int, occasion: int) -> None:
        for contents in read_files(paths, self.flags.options(), now, occasion):
            for note in contents.notes:
                say(f"{contents.name}: {note}")
            receipt = Receipt()
            for events, refusals in contents.batches:
                receipt += self._apply(events)
                receipt.refusals += refusals
            self._report(contents, sorted(receipt.refusals))
            self._total += receipt
            self._rows += contents.rows
            self._unplayed += contents.unplayed

    def summary(self) -> str:
        total, bad = self._total, len(self._total.refusals)
        reasons = [
            f"{count:,} {reason}" for count, reason in ((bad, "bad"), (self._unplayed, "not yet played")) if count
        ]
        return (
            f"{counted(self._rows, 'row')} read, {total.duplicates:,} duplicate, {total.replaced:,} replaced, "
            f"{bad + self._unplayed:,} skipped" + (f" ({', '.join(reasons)})" if reasons else "")
        )

    def _apply(self, events: Events) -> Receipt:
        receipt = self.rater.apply(events)
        if self.keep:
            if events.kind == "commands":
                # Whether a command can be carried out depends on events that only the running system has.
                receipt.refusals = [refusal for refusal in receipt.refusals if _CONFLICT in refusal.cause]
            self.kept.append(events[~np.isin(events.source, [refusal.source for refusal in receipt.refusals])])
        return receipt

    def _report(self, contents: Contents, refusals: list[Refusal]) -> None:
        if refusals and not self.flags.skip_bad:
            source, cause = refusals[0]
            if _CONFLICT in cause:
                cause += "; if that column does not identify an event, --column id= ignores it"
            elif len(refusals) > 1:
                cause += f" ({len(refusals):,} rows are bad; --skip-bad skips them)"
            raise BadInput(f"{contents.place(source)}: {cause}")
        for source, cause in refusals[: max(0, _SHOWN - len(self._total.refusals))]:
            say(f"skipped {contents.place(source)}: {cause}")
