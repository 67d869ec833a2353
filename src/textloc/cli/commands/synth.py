"""`textloc synth`: write labelled synthetic scenes."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from textloc.cli.console import progress, say
from textloc.cli.options import ImagesOption, SeedOption
from textloc.cli.tables import counted
from textloc.errors import OptionError

_SIZE, _PHOTO_SHARE = "1024x768", 0.7


class Share(StrEnum):
    """The choices of --font-share."""

    ALL = "all"
    TRAIN = "train"
    HELD_OUT = "held-out"


def command(
    output: Annotated[Path, Argument(metavar="OUTPUT_DIR", help="The folder to write into.")],
    count: Annotated[int, Option("--count", min=1, help="How many scenes.")] = 100,
    seed: SeedOption = 0,
    size: Annotated[str, Option("--size", metavar="WxH", help="In pixels.")] = _SIZE,
    scripts: Annotated[
        list[str] | None,
        Option(
            "--scripts",
            metavar="NAME[=WEIGHT],...",
            help="Of latin, digits, kannada, telugu, tamil, malayalam, devanagari, bengali, "
            "arabic, cyrillic, thai and cjk: the default, without --words. Also greek, armenian, "
            "georgian, ethiopic, hebrew, gujarati, gurmukhi, odia, sinhala, burmese, khmer, lao "
            "and tibetan.",
        ),
    ] = None,
    layouts: Annotated[
        list[str] | None,
        Option(
            "--layouts",
            metavar="NAME[=WEIGHT],...",
            help="Of sign, poster, paragraph, curved, lone, spaced, stacked, caption, table and "
            "grid: the default mix. Also badge.",
        ),
    ] = None,
    fonts: Annotated[
        list[Path] | None,
        Option("--fonts", metavar="PATH", help="A font or folder, in place of the installed ones."),
    ] = None,
    font_share: Annotated[
        Share, Option("--font-share", help="Keep to the training or the held-out font families.")
    ] = Share.ALL,
    words: Annotated[
        list[Path] | None,
        Option("--words", metavar="FILE", help="A UTF-8 word list. Default: invented words."),
    ] = None,
    backgrounds: Annotated[
        list[Path] | None,
        Option("--backgrounds", metavar="PATH", help="A photo with no text, or a folder of them."),
    ] = None,
    photo_share: Annotated[
        float,
        Option("--photo-share", min=0, max=1, help="The share of scenes set on --backgrounds."),
    ] = _PHOTO_SHARE,
    reletter: Annotated[
        list[Path] | None,
        Option(
            "--reletter",
            metavar="LABELS",
            help="Write new words over those in these labelled photos, in place of making scenes.",
        ),
    ] = None,
    images: ImagesOption = None,
) -> None:
    """Make synthetic scenes with exact labels.

    Writes images/, masks/ (the pixels of the letters) and labels.jsonl, with one line a scene.
    The same options and fonts give the same scenes. Options that take a path can be repeated.

    \b
    Examples:
      textloc synth scenes --count 500 --seed 1
      textloc synth signs --scripts kannada=3,latin,digits --backgrounds walls/
      textloc synth doors --layouts lone,badge --scripts digits
      textloc synth plates --words plates.txt --fonts my-fonts/ --size 640x480
      textloc synth tamil-signs --reletter signs/Label.txt --scripts tamil
    """
    from textloc.labels import read_labels
    from textloc.synthesis import Reletterer, SceneGenerator, write_scenes
    from textloc.synthesis.vocabulary import read_words

    if reletter and (layouts or backgrounds or size != _SIZE or photo_share != _PHOTO_SHARE):
        raise OptionError(
            "--reletter keeps each photo as it is, so it takes no --size, --layouts, "
            "--backgrounds or --photo-share"
        )
    if images and not reletter:
        raise OptionError("--images is for the photos of --reletter; did you mean --backgrounds?")
    writing: dict[str, Any] = {
        "scripts": _parse_weights(scripts, "--scripts", "tamil=3,latin") if scripts else None,
        "fonts": fonts,
        "font_share": font_share.value,
        "words": [word for path in words for word in read_words(path)] if words else None,
        "seed": seed,
    }
    if reletter:
        photos = [photo for path in reletter for photo in read_labels(path, images=images)]
        scene = Reletterer(photos, **writing).scene
    else:
        scene = SceneGenerator(
            _parse_size(size),
            layouts=_parse_weights(layouts, "--layouts", "sign=3,curved") if layouts else None,
            backgrounds=backgrounds,
            photo_share=photo_share,
            **writing,
        ).scene
    labels = write_scenes(map(scene, progress(range(count), "Making scenes")), output)
    say(f"Wrote {counted(count, 'scene')}; the labels are in {labels}")


def _parse_size(size: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", size)):
        raise BadParameter(f"expected a size such as 1024x768, not '{size}'", param_hint="--size")
    return int(match[1]), int(match[2] or match[1])


def _parse_weights(lists: list[str], option: str, example: str) -> dict[str, float]:
    entries = [entry.partition("=") for entry in ",".join(lists).split(",") if entry.strip()]
    try:
        return {name.strip(): float(weight or 1) for name, _, weight in entries}
    except ValueError as error:
        raise BadParameter(f"expected a list such as {example}", param_hint=option) from error
