"""The errors that bad input or a missing requirement raises."""

import importlib.util


class TextlocError(Exception):
    """Base of every error that the caller can put right. Its message is fit to show a user."""


class ImageError(TextlocError):
    """An image cannot be read or used."""


class VideoError(TextlocError):
    """A video cannot be read or written."""


class LabelError(TextlocError):
    """A label or result file is malformed, or does not fit its photos."""


class ModelError(TextlocError):
    """A model file cannot be read, or cannot be fitted from the data given."""


class OptionError(TextlocError, ValueError):
    """An argument has a value that cannot be honoured."""


class OutputError(TextlocError):
    """A result cannot be written where it was asked for."""


class MissingRequirementError(TextlocError):
    """A package, program, font or device is absent. The message says what to install."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise, naming the install command, unless the `modules` of an optional extra are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingRequirementError(
                f"{module} is not installed; it comes with textloc's '{extra}' extra. "
                f'In the textloc checkout, run: pip install ".[{extra}]"'
            )
