"""Writing files whole or not at all, and never over an input."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from textloc.errors import OutputError

StrPath = str | PathLike[str]


@contextmanager
def atomic_path(destination: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it becomes `destination` if the block succeeds."""
    destination = Path(destination)
    if destination.exists() and not destination.is_file():
        raise OutputError(f"{destination}: cannot write: it exists and is not an ordinary file")
    scratch = destination.with_name(f".{secrets.token_hex(6)}.partial{destination.suffix}")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(destination)
    except OSError as error:
        raise OutputError(f"{destination}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(destination: StrPath, text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as given."""
    with atomic_path(destination) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def refuse_to_overwrite(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Raise if any output is one of the inputs, by whatever name or link."""
    existing = {_identity(path): path for path in map(Path, outputs) if path.exists()}
    if not existing:
        return
    for source in map(Path, inputs):
        if source.exists() and (clash := existing.get(_identity(source))):
            raise OutputError(f"{clash}: this is an input, and textloc never writes over one")


def refuse_existing(outputs: Iterable[Path]) -> None:
    """Raise if any of these is there already."""
    for path in outputs:
        if path.exists():
            raise OutputError(f"{path}: it exists; name another output, or add --overwrite")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
