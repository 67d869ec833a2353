"""The detectors that one evaluation compares."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

from textloc.detector import Detector
from textloc.errors import OptionError
from textloc.labels.photo import LabelledPhoto
from textloc.options import Device, Effort, MethodName, Options, Preset

SHIPPED = Path("shipped")


def load_detectors(
    methods: Sequence[MethodName] = (),
    models: Sequence[Path] = (),
    efforts: Sequence[Effort] = (),
    presets: Sequence[Preset] = (),
    *,
    threads: int | None = None,
    device: Device = "cpu",
) -> dict[str, Detector]:
    """A named detector for each combination of the choices; an empty choice means the default.

    Efforts apply to the network and presets to the other methods. Several methods take their
    models in order, and the model `shipped` is a method's own.
    """
    methods, models = methods or ["net"], models or [SHIPPED]
    if len(methods) == 1 or list(models) == [SHIPPED]:
        pairs = list(product(methods, models))
    elif len(methods) == len(models):
        pairs = list(zip(methods, models, strict=True))
    else:
        raise OptionError(f"give a model for each of the {len(methods)} methods ('shipped' is one)")

    # A choice that suits none of the methods is passed on, for `Detector` to refuse.
    mixed = "net" in methods and set(methods) != {"net"}
    detectors = {}
    for method, model in pairs:
        own_efforts = () if mixed and method != "net" else efforts
        own_presets = () if mixed and method == "net" else presets
        for effort, preset in product(
            own_efforts or [Options.effort], own_presets or [Options.preset]
        ):
            file = None if model == SHIPPED else model
            parts = method, file, own_efforts and effort, own_presets and preset
            detectors[" ".join(str(part) for part in parts if part)] = Detector(
                method, model=file, effort=effort, preset=preset, threads=threads, device=device
            )
    return detectors


def detect_all(
    detectors: Iterable[Detector], photos: Iterable[LabelledPhoto]
) -> list[list[LabelledPhoto]]:
    """Each detector's results for every photo. A photo is decoded once."""
    results: list[tuple[Detector, list[LabelledPhoto]]] = [(one, []) for one in detectors]
    for photo in photos:
        pixels = photo.load()
        for detector, found in results:
            found.append(LabelledPhoto.of(photo.image, detector(pixels), photo.page))
    return [found for _, found in results]
