"""The detectors that one evaluation compares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

from textloc.detector import Detector
from textloc.errors import OptionError
from textloc.evaluation.analysis import Evaluation
from textloc.labels.photo import LabelledPhoto
from textloc.options import Device, Effort, Level, MethodName, Options, Preset, Protocol

SHIPPED = Path("shipped")


def load_detectors(
    methods: Sequence[MethodName] = (),
    models: Sequence[Path] = (),
    efforts: Sequence[Effort] = (),
    presets: Sequence[Preset] = (),
    *,
    min_score: float | None = None,
    threads: int | None = None,
    device: Device = "cpu",
) -> dict[str, Detector]:
    """A named detector for each combination of the choices; an empty choice means the default.

    Efforts and `min_score` apply to the network, presets to the other methods. Several methods take
    their models in order, and the model `shipped` is a method's own.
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
        own_efforts, least = ((), None) if mixed and method != "net" else (efforts, min_score)
        own_presets = () if mixed and method == "net" else presets
        for effort, preset in product(
            own_efforts or [Options.effort], own_presets or [Options.preset]
        ):
            file = None if model == SHIPPED else model
            parts = method, file, own_efforts and effort, own_presets and preset
            detectors[" ".join(str(part) for part in parts if part)] = Detector(
                method,
                model=file,
                effort=effort,
                preset=preset,
                min_score=least,
                threads=threads,
                device=device,
            )
    return detectors


def evaluate_detectors(
    detectors: Mapping[str, Detector],
    photos: Iterable[LabelledPhoto],
    protocol: Protocol = "iou",
    level: Level = "words",
    *,
    whole_curve: bool = False,
) -> list[Evaluation]:
    """Run and score each named detector, decoding each photo once.

    With `whole_curve`, a network runs a second time with no threshold, so that the best threshold
    can be found below its own.
    """
    eager = {
        name: Detector(**asdict(replace(detector.options, min_score=0)))
        for name, detector in detectors.items()
        if whole_curve and detector.options.method == "net"
    }
    truth = []
    found: dict[str, list[LabelledPhoto]] = {name: [] for name in detectors}
    candidates: dict[str, list[LabelledPhoto]] = {name: [] for name in detectors}
    for photo in photos:
        truth.append(photo)
        pixels = photo.load()
        for group, results in (detectors, found), (eager, candidates):
            for name, detector in group.items():
                results[name].append(LabelledPhoto.of(photo.image, detector(pixels), photo.page))
    return [
        Evaluation(truth, found[name], protocol, level, name, candidates[name])
        for name in detectors
    ]
