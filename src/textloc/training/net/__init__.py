"""Training the network. The only part of textloc that needs torch."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from random import Random

import numpy as np
import torch

from textloc.errors import MissingRequirementError, ModelError
from textloc.evaluation import score
from textloc.files import StrPath, atomic_path, refuse_to_overwrite
from textloc.labels import LabelledPhoto
from textloc.methods.net.loupe import Loupe
from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.training.net import export, weights
from textloc.training.net.batches import Source, make_batch, mixed_source
from textloc.training.net.gpu import trainer_for
from textloc.training.net.narrowing import narrowed
from textloc.training.net.network import TextNet
from textloc.training.net.slimming import slimmed
from textloc.training.recipe import Recipe

_REPORT_SECONDS, _REPORTS_PER_VALIDATION = 60, 15
_NEW_CROPS_A_STEP, _CALIBRATION_BATCHES = {"cpu": 24, "cuda": 48}, 32
# Int8 may cost this much F, or two words' worth on a small validation share.
_INT8_ALLOWANCE = 0.02


def train(
    sets: Sequence[Sequence[LabelledPhoto]],
    validation: Sequence[LabelledPhoto],
    output: StrPath,
    recipe: Recipe,
    *,
    resume: bool = False,
    report: Callable[[str], None] = print,
) -> None:
    """Train on the photos of several `sets`, and write the ONNX network to `output`.

    Its float weights go beside it, as `.safetensors`, for later training to start from. While it
    runs there is also a `.checkpoint`, which `resume` goes on from.
    """
    output = Path(output)
    checkpoint, float_weights = (output.with_suffix(s) for s in (".checkpoint", ".safetensors"))
    if output.suffix.lower() != ".onnx":
        raise ModelError(f"{output}: a network's file name must end in .onnx")
    if checkpoint.exists() and not resume:
        raise ModelError(f"{checkpoint}: an unfinished run; go on with --resume, or delete it")
    if recipe.device == "cuda" and not torch.cuda.is_available():
        raise MissingRequirementError("device 'cuda' needs an NVIDIA GPU and torch's CUDA build")
    refuse_to_overwrite([output, float_weights], [SHIPPED_NETWORK, _weights_file(recipe)])

    torch.manual_seed(recipe.seed)
    if recipe.threads:
        torch.set_num_threads(recipe.threads)
    threads = torch.get_num_threads()
    source = mixed_source(sets, recipe)
    start = _starting_network(recipe, source)
    if recipe.slim and start.slim:
        raise ModelError(f"{recipe.start_file}: this network is slim already")
    network = slimmed(start, _calibration_crops(source)) if recipe.slim else start
    batch_size = _NEW_CROPS_A_STEP[recipe.device]
    batches = partial(make_batch, source, batch_size)
    trainer = trainer_for(network, batches, recipe, teacher=start if recipe.slim else None)

    def validate(model: bytes, loupe: Loupe | None = None) -> float:
        method = NetMethod(Network(model, threads=threads, name="the trained network"), loupe=loupe)
        found = [method.find_words(photo.load()) for photo in validation]
        return score([photo.words for photo in validation], found, "iou").f

    report(f"{sum(map(len, sets))} photos to train on, {len(validation)} held out for validation")
    # Training must beat the default detector, which has the loupe's help.
    loupe = Loupe.shipped(threads) if recipe.start == "shipped" else None
    before = 0.0 if recipe.start == "imagenet" else validate(export.to_onnx(start, {}), loupe)
    if checkpoint.exists():
        trainer.restore(checkpoint)
    while trainer.seconds < trainer.budget:
        loss = trainer.run(_REPORT_SECONDS).sum()
        trainer.save(checkpoint)
        progress = f"{trainer.seconds / 60:.1f} of {recipe.minutes:g} minutes"
        progress += f", {trainer.steps * batch_size} crops, loss {loss:.3f}"
        if math.ceil(trainer.seconds / _REPORT_SECONDS) % _REPORTS_PER_VALIDATION == 0:
            progress += f", validation F {validate(export.to_onnx(network, {})):.1%}"
        report(progress)

    provenance = {
        "made_by": f"textloc {version('textloc')}",
        "recipe": json.dumps(asdict(recipe) | {"start": Path(recipe.start).name}),
        "photos": str(sum(map(len, sets))),
        "crops": str(trainer.steps * batch_size),
    }
    model = export.to_onnx(network, provenance)
    after = validate(model)
    report(f"validation F (IoU): {before:.1%} before training, {after:.1%} after")
    compact = export.to_int8(network, provenance, _calibration_crops(source))
    compact_score = validate(compact)
    word_count = sum(not word.ignore for photo in validation for word in photo.words)
    accurate = after - compact_score <= max(_INT8_ALLOWANCE, 2 / max(word_count, 1))
    report(f"as int8: {compact_score:.1%}; keeping the {'int8' if accurate else 'float'} network")
    weights.save_weights(network, float_weights)
    with atomic_path(output) as scratch:
        scratch.write_bytes(compact if accurate else model)
    checkpoint.unlink()


def _weights_file(recipe: Recipe) -> Path:
    return recipe.start_file.with_suffix(".safetensors")


def _starting_network(recipe: Recipe, source: Source) -> TextNet:
    if recipe.start == "imagenet":
        return narrowed(weights.from_imagenet(), _calibration_crops(source))
    return weights.load_weights(_weights_file(recipe))


def _calibration_crops(source: Source) -> list[np.ndarray]:
    random = Random(0)
    return [np.concatenate(make_batch(source, 8, random)[0]) for _ in range(_CALIBRATION_BATCHES)]
