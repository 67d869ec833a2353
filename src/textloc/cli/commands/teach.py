"""`textloc teach`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textloc.cli.console import say
from textloc.cli.options import ImagesOption, OverwriteOption, SeedOption, ThreadsOption


def command(
    labels: Annotated[Path, Argument(metavar="LABELS", help="A label file, folder or zip.")],
    output: Annotated[Path, Option(metavar="FILE.npz", help="The model to write.")],
    overwrite: OverwriteOption = False,
    images: ImagesOption = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A network from 'train', not the shipped one.")
    ] = None,
    threads: ThreadsOption = None,
    seed: SeedOption = 0,
) -> None:
    """Learn in seconds to keep only your kind of text. Needs 20 to 50 labelled photos.

    \b
    Examples:
      textloc teach plates/Label.txt --output plates.npz
      textloc detect street.jpg --model plates.npz
    """
    from textloc.files import refuse_existing
    from textloc.training.teaching import teach

    if not overwrite:
        refuse_existing([output])
    lesson = teach(labels, output, images=images, model=model, threads=threads, seed=seed)
    print("        precision  recall      F")
    for name, found in lesson._asdict().items():
        print(f"{name:<8}{found.precision:9.1%}{found.recall:8.1%}{found.f:7.1%}")
    say(f"wrote {output}; 'after' is cross-validated over five folds of the photos")
