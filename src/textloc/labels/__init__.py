"""Reading and writing labels and results, in every common format."""

from textloc.labels.documents import label_files
from textloc.labels.photo import LabelledPhoto, split_validation
from textloc.labels.reading import read_labels, read_with_results
from textloc.labels.writing import labels_text, write_labels

__all__ = [
    "LabelledPhoto",
    "label_files",
    "labels_text",
    "read_labels",
    "read_with_results",
    "split_validation",
    "write_labels",
]
