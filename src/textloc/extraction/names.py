"""The choices that extraction offers. The command line reads them without loading NumPy."""

from typing import Any, Literal, get_args

from textloc.errors import OptionError

Level = Literal["words", "lines"]
Cover = Literal["fill", "blur", "inpaint"]
TextFormat = Literal["text", "jsonl", "hocr"]

REDACTION_MARGIN = 0.3  # text heights


def check_choice(name: str, value: object, kind: Any) -> None:
    """Raise unless `value` is one of the literals of `kind`."""
    if value not in (allowed := get_args(kind)):
        raise OptionError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
