from rankstream.cli.flags import Count, Format
from rankstream.cli.terminal import counted, say
from rankstream.errors import BadInput
from rankstream.files.options import DecimalMark, Options


def compare(
    a: str,
    b: str,
    /,
    *,
    by: list[str] | None = None,
    entry: list[str] | None = None,
    board: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = Options.encoding,
    format: Format = "table",
    limit: Count = 10,
) -> None:
    """Say how far two rankings agree, or a ranking and a proxy, and on which entries they differ most.

    Args:
        a: What rate prints as CSV or JSON, or any CSV, TSV or JSON table of names and numbers. - is standard input.
        b: The same.
        by: The column to rank by. Higher is better, unless it is rank, place or position. Give it twice for a and b.
        entry: The column of names. Give it twice for a and b.
        board: The board to take from a file that has several.
        decimal: The decimal mark, where no number settles what 1,234 is.
        encoding: The text's encoding, if it is not UTF-8.
        format: json is one record; csv has the entries alone.
        limit: How many entries to print; 0 is all.
    """
    import numpy as np

    from rankstream.cli import formats
    from rankstream.files.rankings import read_ranking
    from rankstream.methods.agreement import kendall, spearman
    from rankstream.methods.normalising import ranks

    options = Options(board=board, decimal=decimal, encoding=encoding)
    sources = zip((a, b), _for_each("--entry", entry), _for_each("--by", by), strict=True)
    first, second = (read_ranking(*source, options) for source in sources)
    names = sorted(first.keys() & second.keys())
    only_a, only_b = len(first) - len(names), len(second) - len(names)
    say(f"{counted(len(names), 'entry', 'entries')} in both, {only_a:,} only in a, {only_b:,} only in b")
    if len(names) < 2:
        raise BadInput("fewer than two entries are in both files; if the names are in another column, give --entry")
    rank_a, rank_b = (ranks(-np.array([merits[name] for name in names])) for merits in (first, second))
    if not (np.ptp(rank_a) and np.ptp(rank_b)):
        raise BadInput(f"{b if np.ptp(rank_a) else a}: all the entries tie, so there is no order to compare")

    rho, tau, change = spearman(rank_a, rank_b), kendall(rank_a, rank_b), rank_a - rank_b
    rows = [
        {"id": names[at], "rank_a": float(rank_a[at]), "rank_b": float(rank_b[at]), "change": float(change[at])}
        for at in np.argsort(-abs(change), kind="stable")[: limit or None]
    ]
    if format == "json":
        formats.write_json([{"entries": len(names), "spearman": rho, "kendall": tau, "differences": rows}])
    elif format == "csv":
        say(f"Spearman {rho:.4f}, Kendall {tau:.4f}")
        formats.write_csv(rows)
    else:
        print(f"Spearman {rho:.4f}, Kendall {tau:.4f}\n{formats.table(rows, decimals=1)}")


def _for_each(flag: str, headers: list[str] | None) -> tuple[str | None, str | None]:
    if headers and len(headers) > 2:
        raise BadInput(f"{flag} is given {len(headers)} times; expected once for both files, or once for each")
    return (headers[0], headers[-1]) if headers else (None, None)
