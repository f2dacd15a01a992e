"""A contestant's results on one input, and the Markdown table of them."""

from dataclasses import dataclass, field
from statistics import median

from bench.lap import Lap

# A run over this few matches is all start-up, which the clock leaves out.
START_UP_MATCHES = 1_000

COLUMNS = [
    "Contestant",
    "Matches",
    "Thousand a second",
    "Range",
    "rankstream's lead",
    "Start-up, s",
    "CPU, s",
    "Peak memory, MB",
    "Top 100",
]


@dataclass
class Result:
    title: str
    matches: int
    start_ups: list[Lap] = field(default_factory=list)
    laps: list[Lap] = field(default_factory=list)
    failure: str | None = None

    @property
    def rates(self) -> list[float]:
        """Matches a second, in each repeat."""
        pairs = zip(self.laps, self.start_ups, strict=True)
        return [(self.matches - START_UP_MATCHES) / (lap.seconds - start_up.seconds) for lap, start_up in pairs]


def table(results: dict[str, Result]) -> str:
    """Medians over the repeats. CPU time and memory are the contestant's whole run, without the broker."""
    ours = results.get("rankstream")
    our_rate = median(ours.rates) if ours and not ours.failure else None
    rows = [_row(result, None if result is ours else our_rate) for result in results.values()]
    rule = ["---", *["--:"] * (len(COLUMNS) - 2), "---"]
    return "\n".join(f"| {' | '.join(row)} |" for row in [COLUMNS, rule, *rows])


def _row(result: Result, our_rate: float | None) -> list[str]:
    who = [result.title, f"{result.matches:,}"]
    if result.failure:
        return [*who, *[""] * (len(COLUMNS) - 3), f"**failed:** {result.failure}"]
    rates = result.rates
    return [
        *who,
        f"{median(rates) / 1e3:,.1f}",
        f"{min(rates) / 1e3:,.1f} to {max(rates) / 1e3:,.1f}" if len(rates) > 1 else "one run",
        f"{our_rate / median(rates):.2f}×" if our_rate else "",
        f"{median(lap.seconds for lap in result.start_ups):.1f}",
        f"{median(lap.cpu_seconds for lap in result.laps):.1f}",
        f"{median(lap.peak_bytes for lap in result.laps) / 1e6:,.0f}",
        "correct" if result.laps[0].checked else "excused",
    ]
