"""Model files: `.npz` archives of classifiers and arrays with a JSON header, never pickled."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textloc.errors import ModelError
from textloc.files import StrPath, atomic_path
from textloc.learning.classifier import Classifier

FORMAT_VERSION = 1
MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class StoredModel:
    """What a model file holds.

    Attributes:
        kind: what the model is for, such as "mser-elm".
        classifiers, arrays: the fitted parts, by name.
        settings: JSON values that prediction needs.
        provenance: JSON values that say how the model was made.
    """

    kind: str
    classifiers: Mapping[str, Classifier] = field(default_factory=dict)
    arrays: Mapping[str, NDArray] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)


def write_model(path: StrPath, model: StoredModel) -> None:
    """Write the model atomically, adding textloc's version to its provenance."""
    header = {
        "format": FORMAT_VERSION,
        "kind": model.kind,
        "classifiers": list(model.classifiers),
        "settings": dict(model.settings),
        "provenance": {"textloc": version("textloc"), **model.provenance},
    }
    entries: dict[str, Any] = {"header": np.array(json.dumps(header))}
    entries |= {f"arrays/{name}": array for name, array in model.arrays.items()}
    for name, classifier in model.classifiers.items():
        parts = classifier.to_arrays().items()
        entries |= {f"classifiers/{name}/{part}": array for part, array in parts}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **entries)


def read_model(path: StrPath, kind: str | None = None) -> StoredModel:
    """The model in a file. Raises `ModelError` if it is damaged, newer, or not of this `kind`."""
    try:
        entries = _read_entries(Path(path))
        header = json.loads(str(entries["header"]))
        if header["format"] != FORMAT_VERSION:
            raise ModelError(
                f"{path}: its format is version {header['format']}, but this textloc reads "
                f"version {FORMAT_VERSION}; upgrade textloc or train the model again"
            )
        if kind is not None and header["kind"] != kind:
            raise ModelError(f"{path}: this model is for {header['kind']}, not {kind}")
        classifiers = {
            name: Classifier.from_arrays(_below(entries, f"classifiers/{name}/"))
            for name in header["classifiers"]
        }
        settings, provenance = dict(header["settings"]), dict(header["provenance"])
        arrays = _below(entries, "arrays/")
        return StoredModel(header["kind"], classifiers, arrays, settings, provenance)
    except Exception as error:  # zipfile, zlib and NumPy report damage by many exception types.
        if isinstance(error, ModelError) and str(error).startswith(str(path)):
            raise
        cause = getattr(error, "strerror", None) or f"the model file is damaged ({error})"
        raise ModelError(f"{path}: {cause}") from error


def _read_entries(path: Path) -> dict[str, NDArray]:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise ModelError(f"{path}: not a textloc .npz model file")
        with zipfile.ZipFile(file) as archive:
            if "header.npy" not in archive.namelist():
                raise ModelError(f"{path}: not a textloc model file: it has no header")
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"{path}: it unpacks to more than the limit of 500 MB")
        file.seek(0)
        with np.load(file, allow_pickle=False) as entries:
            return dict(entries)


def _below(entries: Mapping[str, NDArray], prefix: str) -> dict[str, NDArray]:
    return {key.removeprefix(prefix): entries[key] for key in entries if key.startswith(prefix)}
