"""`textloc train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textloc.cli.console import say
from textloc.cli.options import (
    DeviceOption,
    ImagesOption,
    MethodOption,
    OverwriteOption,
    PresetOption,
    SeedOption,
    ThreadsOption,
)
from textloc.errors import OptionError, require_extra
from textloc.options import Options
from textloc.training.recipe import Recipe


def command(
    labels: Annotated[
        list[Path], Argument(metavar="LABELS...", help="Labelled sets, in any label format.")
    ],
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Default: model.onnx for net, otherwise model.npz."),
    ] = None,
    overwrite: OverwriteOption = False,
    method: MethodOption = "net",
    preset: PresetOption = "default",
    images: ImagesOption = None,
    validation: Annotated[
        float, Option(min=0.01, max=0.9, help="The share of each set held out for scoring.")
    ] = 0.1,
    start: Annotated[
        str, Option(help="net: start from 'shipped', 'imagenet' or a network trained earlier.")
    ] = Recipe.start,
    minutes: Annotated[float, Option(help="net: the time budget.")] = Recipe.minutes,
    rate: Annotated[float, Option(help="net: the peak learning rate.")] = Recipe.rate,
    synthetic: Annotated[
        float, Option(help="net: the share of crops cut from generated scenes.")
    ] = Recipe.synthetic,
    doubts: Annotated[
        float, Option(help="net: the share of other crops cut where the network is in doubt.")
    ] = Recipe.doubts,
    slim: Annotated[
        bool, Option("--slim", help="net: make a quicker copy of a network trained from imagenet.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="net: go on from an interrupted run's checkpoint.")
    ] = False,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Fit a method to labelled photos. The network is fine-tuned from the shipped weights.

    \b
    Examples:
      textloc train signs/Label.txt --minutes 20 --output signs.onnx
      textloc train signs/Label.txt --method mser-elm --output signs.npz
      textloc detect photo.jpg --model signs.onnx
    """
    from textloc.files import refuse_existing, refuse_to_overwrite
    from textloc.labels import read_labels, split_validation

    Options(method, preset=preset, device=device)
    recipe = Recipe(start, minutes, rate, synthetic, doubts, seed, threads, device, slim)
    if method == "net":
        require_extra("train", "torch", "onnx", "safetensors", "huggingface_hub")
    elif resume or recipe != Recipe(seed=seed, threads=threads):
        raise OptionError(
            "--start, --minutes, --rate, --synthetic, --doubts, --slim and --resume "
            "are for net only"
        )

    output = output or Path("model.onnx" if method == "net" else "model.npz")
    if not overwrite:
        refuse_existing(
            [output, output.with_suffix(".safetensors")] if method == "net" else [output]
        )
    splits = [split_validation(read_labels(path, images=images), validation) for path in labels]
    sets = [training for training, _ in splits]
    training = [photo for photos in sets for photo in photos]
    held_out = [photo for _, photos in splits for photo in photos]
    refuse_to_overwrite([output], [*labels, *(photo.image for photo in training + held_out)])

    if method == "net":
        from textloc.training import net

        net.train(sets, held_out, output, recipe, resume=resume, report=say)
    else:
        from textloc.training import classical

        classical.train(method, training, held_out, output, preset=preset, seed=seed, report=say)
    say(f"wrote {output}")
