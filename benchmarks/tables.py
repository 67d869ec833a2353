"""Printing results as the manual's tables."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row printed as soon as it is known."""
    for part in ([header, ["---"] * len(header)], rows):
        for cells in part:
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(flush=True)
