"""Reading and writing labels and results, in every common format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textloc.labels.documents import label_files as label_files
    from textloc.labels.photo import LabelledPhoto as LabelledPhoto
    from textloc.labels.photo import split_validation as split_validation
    from textloc.labels.reading import read_labels as read_labels
    from textloc.labels.reading import read_with_results as read_with_results
    from textloc.labels.writing import labels_text as labels_text
    from textloc.labels.writing import write_labels as write_labels

# Imported on first use, so that the command line can take `names` without loading NumPy.
_HOMES = {
    "LabelledPhoto": "photo",
    "label_files": "documents",
    "labels_text": "writing",
    "read_labels": "reading",
    "read_with_results": "reading",
    "split_validation": "photo",
    "write_labels": "writing",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
