"""`textloc video`: follow the text through a video."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from textloc.cli import options
from textloc.cli.console import progress
from textloc.errors import VideoError
from textloc.options import INTERVAL, Level, SubtitleFormat

if TYPE_CHECKING:
    from textloc.video import Track
    from textloc.video.frames import Watch

_SUBTITLE_FORMATS: dict[str, SubtitleFormat] = {".srt": "srt", ".vtt": "vtt"}


@options.detecting
def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A video.")],
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the tracks here, not to standard output.")
    ] = None,
    crops: Annotated[
        Path | None, Option(metavar="DIR", help="Save the sharpest crop of each track.")
    ] = None,
    annotate: Annotated[
        Path | None, Option(metavar="FILE.mp4", help="Write the video with its tracks drawn.")
    ] = None,
    subtitles: Annotated[
        Path | None, Option(metavar="FILE.srt", help="Read the tracks into .srt or .vtt subtitles.")
    ] = None,
    lang: Annotated[
        str | None,
        Option(
            metavar="LANGUAGES",
            help="Read each track in these, such as kan+eng. For --subtitles, the default is eng.",
        ),
    ] = None,
    level: Annotated[Level, Option(help="What each track follows.")] = "lines",
    interval: Annotated[
        float, Option(min=0, metavar="SECONDS", help="Time between searches; 0 for every frame.")
    ] = INTERVAL,
    overwrite: options.OverwriteOption = False,
    **detection: Any,
) -> None:
    """Follow the text through a video, and print each track as JSON.

    A file that is cut short gives the tracks so far, a message, and exit status 1.

    \b
    Examples:
      textloc video walk.mp4 --output tracks.jsonl --crops crops
      textloc video lesson.mp4 --subtitles lesson.srt --lang kan+eng
      textloc video walk.mp4 --annotate checked.mp4
    """
    if subtitles is not None and subtitles.suffix.lower() not in _SUBTITLE_FORMATS:
        raise BadParameter("the name must end in .srt or .vtt", param_hint="--subtitles")

    from textloc import video
    from textloc.detector import Detector
    from textloc.extraction import Tesseract
    from textloc.files import atomic_path, write_text
    from textloc.video.writing import check_destination

    _check_outputs([file, detection["model"]], [output, annotate, subtitles], crops, overwrite)
    if annotate is not None:
        check_destination(annotate, file)
    reader = Tesseract(lang or "eng") if lang or subtitles else None
    detector = Detector(**detection)
    tracks = video.track_text(
        file,
        detector,
        level=level,
        interval=interval,
        snapshots=bool(crops or reader),
        watch=_watch("Tracking"),
    )
    kept: list[Track] = []
    count, damage = 0, None
    with ExitStack() as stack:
        sink = None
        if output is not None:
            scratch = stack.enter_context(atomic_path(output))
            sink = stack.enter_context(scratch.open("w", encoding="utf-8"))
        try:
            for track in video.read_tracks(tracks, reader) if reader else tracks:
                record = track.to_dict() | _save_crop(track, crops)
                print(json.dumps(record, ensure_ascii=False), file=sink, flush=True)
                count += 1
                if annotate or subtitles:
                    positions = track.positions if annotate else track.positions[:1]
                    kept.append(replace(track, positions=positions, sharpest=None))
        except VideoError as error:
            if count == 0:
                raise
            damage = error
    if subtitles is not None:
        write_text(subtitles, video.subtitles(kept, _SUBTITLE_FORMATS[subtitles.suffix.lower()]))
    if annotate is not None:
        video.annotate(file, kept, annotate, watch=_watch("Annotating"))
    if damage is not None:
        raise damage


def _check_outputs(
    inputs: list[Path | None], files: list[Path | None], crops: Path | None, overwrite: bool
) -> None:
    from textloc.files import refuse_existing, refuse_to_overwrite

    outputs = [path for path in files if path is not None]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise BadParameter("each output needs a name of its own")
    outputs += sorted(crops.glob("track-*.png")) if crops else []
    refuse_to_overwrite(outputs, filter(None, inputs))
    if not overwrite:
        refuse_existing(outputs)


def _save_crop(track: Track, folder: Path | None) -> dict[str, str]:
    from textloc.extraction import crop
    from textloc.extraction.saving import save_png

    if folder is None or track.sharpest is None:
        return {}
    save_png(
        crop(track.sharpest.pixels, track.sharpest.line),
        path := folder / f"track-{track.id:04}.png",
    )
    return {"crop": path.as_posix()}


def _watch(description: str) -> Watch:
    return lambda video: progress(video, description, video.frame_count)
