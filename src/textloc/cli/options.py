"""Arguments that several commands take, declared once so that they are spelled alike."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textloc.options import Device, Effort, MethodName, Options, Preset

PhotosArgument = Annotated[
    list[Path], Argument(metavar="PHOTO_OR_FOLDER...", help="Photos, or folders to search.")
]
MethodOption = Annotated[MethodName, Option("--method", help="How to find the text.")]
ModelOption = Annotated[
    Path | None,
    Option("--model", metavar="FILE", help="A model from 'train' or 'teach', not the shipped one."),
]
EffortOption = Annotated[Effort, Option("--effort", help="How closely the network looks.")]
PresetOption = Annotated[
    Preset, Option("--preset", help="'paper' runs mser-elm or surf-svm exactly as published.")
]
MinScoreOption = Annotated[
    float | None,
    Option("--min-score", min=0, max=1, help="The network's threshold; lower finds fainter text."),
]
ThreadsOption = Annotated[
    int | None, Option("--threads", min=1, help="Threads to use. Default: every core allowed.")
]
DeviceOption = Annotated[Device, Option("--device", help="Where the network runs.")]
ImagesOption = Annotated[
    Path | None,
    Option("--images", metavar="DIR", help="The photos' folder, if the labels do not lead to it."),
]
OverwriteOption = Annotated[
    bool, Option("--overwrite", help="Replace existing outputs. Inputs are never replaced.")
]
SeedOption = Annotated[int, Option("--seed", min=0, help="Seed for the random choices.")]

_DETECTION = {
    "method": (MethodOption, Options.method),
    "model": (ModelOption, None),
    "effort": (EffortOption, Options.effort),
    "preset": (PresetOption, Options.preset),
    "min_score": (MinScoreOption, None),
    "threads": (ThreadsOption, None),
    "device": (DeviceOption, Options.device),
}


def detecting(command: Callable[..., None]) -> Callable[..., None]:
    """Show `Detector`'s options to typer in place of the command's `**detection`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in _DETECTION.items()
    )
    shown: Any = wraps(command)(lambda **arguments: command(**arguments))
    shown.__signature__ = inspect.Signature([*own, *shared])
    shown.__annotations__ = {p.name: p.annotation for p in shown.__signature__.parameters.values()}
    return shown
