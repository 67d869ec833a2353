"""Writing a video with new pictures, and with its timing and sound as they were."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from textloc.errors import OutputError, VideoError
from textloc.files import StrPath, atomic_path, refuse_to_overwrite
from textloc.images import Pixels
from textloc.video.frames import Frame, Video, Watch
from textloc.video.sound import sound_packets

if TYPE_CHECKING:
    import av

Paint = Callable[[Iterable[Frame]], Iterable[tuple[Frame, Pixels]]]

# The pictures' codec and its settings, and the codec for sound that cannot be copied.
_H264 = "libx264", {"crf": "18", "preset": "veryfast"}, "aac"
_VP9 = "libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6"}, "libopus"
_ENCODERS = {".mp4": _H264, ".m4v": _H264, ".mov": _H264, ".mkv": _H264, ".webm": _VP9}
_TICK = Fraction(1, 90_000)
_BT601, _LIMITED_RANGE = 6, 1  # FFmpeg's codes for how it converts RGB unless told otherwise


def writable_suffix(source: Path) -> str:
    """The video's own suffix if that can be written; otherwise one that takes most sound."""
    return source.suffix if source.suffix.lower() in _ENCODERS else ".mkv"


def check_destination(destination: StrPath, source: StrPath) -> None:
    """Raise unless a copy of `source` may be written there."""
    refuse_to_overwrite([destination], [source])
    if Path(destination).suffix.lower() not in _ENCODERS:
        raise OutputError(f"{destination}: cannot write this format; use {', '.join(_ENCODERS)}")


def rewrite(source: StrPath, destination: StrPath, paint: Paint, watch: Watch = iter) -> None:
    """Copy a video, upright, with the pixels that `paint` gives for each frame.

    Only the pictures and the sound are written: no tags, chapters, subtitles or cover art.
    If the source is cut short, the frames that it has are written, and then its error is raised.
    """
    check_destination(destination, source)
    damage: list[VideoError] = []

    def intact_frames(video: Video) -> Iterator[Frame]:
        frame = None
        try:
            for frame in watch(video):
                yield frame
        except VideoError as error:
            if frame is None:
                raise
            damage.append(error)

    with Video(source) as video, Video(source) as again, atomic_path(destination) as scratch:
        import av

        try:
            with av.open(f"file:{scratch}", "w") as output:
                codec, settings, sound_codec = _ENCODERS[scratch.suffix.lower()]
                stream = output.add_stream(codec, video.stream.guessed_rate, dict(settings))
                assert isinstance(stream, av.VideoStream)
                pictures = _encoded(paint(intact_frames(video)), stream, video)
                sound = sound_packets(again, output, sound_codec)
                for packet in heapq.merge(pictures, sound, key=_due):
                    output.mux(packet)
        except av.FFmpegError as error:
            raise OutputError(f"{destination}: cannot write: {error.strerror}") from error
    if damage:
        raise damage[0]


def _encoded(
    painted: Iterable[tuple[Frame, Pixels]], stream: av.VideoStream, source: Video
) -> Iterator[av.Packet]:
    import av

    lengths: dict[int | None, int] = {}  # Encoders drop these, and the last frame needs its own.

    def encode(picture: av.VideoFrame | None) -> Iterator[av.Packet]:
        for packet in stream.encode(picture):
            packet.duration = lengths.pop(packet.pts, 0)
            yield packet

    for number, (frame, pixels) in enumerate(painted):
        if number == 0:
            _describe(stream, source, frame, pixels)
        picture = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        picture.pts, picture.time_base = round(frame.time / _TICK), _TICK
        lengths[picture.pts] = round((frame.end - frame.time) / _TICK)
        yield from encode(picture)
    yield from encode(None)


def _describe(stream: av.VideoStream, source: Video, first: Frame, pixels: Pixels) -> None:
    ours, theirs = stream.codec_context, source.stream.codec_context
    ours.height, ours.width = pixels.shape[:2]
    ours.pix_fmt = "yuv444p" if ours.height % 2 or ours.width % 2 else "yuv420p"
    stream.time_base = ours.time_base = _TICK
    ours.colorspace, ours.color_range = _BT601, _LIMITED_RANGE
    ours.color_primaries, ours.color_trc = theirs.color_primaries, theirs.color_trc
    ours.thread_type = "AUTO"
    if aspect := source.stream.sample_aspect_ratio:
        ours.sample_aspect_ratio = 1 / aspect if first.display[1] else aspect


def _due(packet: av.Packet) -> Fraction:
    return (packet.dts or 0) * (packet.time_base or _TICK)
