"""Messages and progress, which go to standard error and leave standard output to the results."""

import sys
from collections.abc import Iterable, Iterator, Sized


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so it cannot steer a terminal."""
    joiners = "\u200c\u200d"  # Indic and Arabic words need these.
    return "".join(c if c.isprintable() or c in joiners else ascii(c)[1:-1] for c in str(text))


def say(message: object) -> None:
    """Print one line for the user."""
    print(printable(message), file=sys.stderr, flush=True)


def report_error(error: object) -> None:
    """Print one line about something that failed."""
    say(f"textloc: {error}")


def progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, with a progress bar if there are several and someone is watching."""
    total = len(items) if total is None and isinstance(items, Sized) else total
    if total == 1 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console, shared_screen = Console(stderr=True, soft_wrap=True), sys.stdout.isatty()
    with Progress(*columns, console=console, transient=True, redirect_stdout=shared_screen) as bar:
        yield from bar.track(items, total=total, description=description)
