"""Reading a video as upright frames, timed by its container."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from textloc.errors import VideoError, require_extra
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.video.views import View

if TYPE_CHECKING:
    import av

# Wraps the frames of a video, say in a progress bar.
Watch = Callable[["Video"], Iterable["Frame"]]

MAX_FRAME_PIXELS = 8192 * 8192
# FFmpeg knows more, but would play a text file, or follow a playlist to other files and hosts.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,ivf,yuv4mpegpipe,gif"
_USUAL_FRAME_SECONDS = 1 / 25
# A whole file may end this much before its header says; less, if it has fewer frames than listed.
# Trimming leaves frames listed too, so their number alone proves nothing.
_SHORTFALL, _SHORTFALL_IF_FEWER = 0.5, 0.05  # seconds


@dataclass(eq=False)
class Frame:
    """A picture that is on screen from `time` until `end`, in seconds from the video's start."""

    time: float
    end: float
    stored: av.VideoFrame

    @cached_property
    def pixels(self) -> Pixels:
        """Upright RGB."""
        return self._upright(self.stored.to_ndarray(format="rgb24"))

    def view(self) -> View:
        """Upright brightness and colour as they are stored: much quicker to get than `pixels`."""
        usual = self.stored.format.name in ("yuv420p", "yuvj420p")
        planes: Any = (self.stored if usual else self.stored.reformat(format="yuv420p")).planes
        rows = (np.frombuffer(p, np.uint8).reshape(-1, p.line_size)[:, : p.width] for p in planes)
        return View(*map(self._upright, rows))

    @cached_property
    def display(self) -> tuple[int, int, int, int]:
        """The signs of the matrix `a, b, c, d` that turns or mirrors the stored picture."""
        if (side_data := self.stored.side_data.get("DISPLAYMATRIX")) is None:
            return 1, 0, 0, 1
        a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return 0, 1 if b > 0 else -1, 1 if c > 0 else -1, 0
        return -1 if a < 0 else 1, 0, 0, -1 if d < 0 else 1

    def _upright(self, picture: Any) -> Pixels:
        a, b, c, d = self.display
        if b:
            picture = cv2.transpose(picture)
        if a + c < 0:
            picture = cv2.flip(picture, 1)
        if b + d < 0:
            picture = cv2.flip(picture, 0)
        return np.ascontiguousarray(picture)


class Video(AbstractContextManager["Video"]):
    """An open video file. Iterate over it, once, for its frames.

    A file that is cut short or damaged gives the frames that it has, and then a `VideoError`.
    """

    def __init__(self, path: StrPath) -> None:
        require_extra("video", "av")
        import av

        self.path = Path(path)
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        try:
            self.container = av.open(f"file:{self.path}", container_options=options)
        except OSError as error:
            raise VideoError(f"{path}: {error.strerror}") from error
        except av.FFmpegError as error:
            empty = self.path.stat().st_size == 0
            cause = "it is empty" if empty else "not a video, or its index is damaged or cut off"
            raise VideoError(f"{path}: {cause}") from error
        try:
            self.stream = self._picture_stream()
        except VideoError:
            self.container.close()
            raise
        self.stream.codec_context.thread_type = "AUTO"
        self.origin = (self.container.start_time or 0) / av.time_base
        self.duration = (self.container.duration or 0) / av.time_base

    def __exit__(self, *_: object) -> None:
        self.container.close()

    @property
    def frame_count(self) -> int | None:
        """About how many frames there are, if the file gives a hint."""
        return self.stream.frames or round(self.duration * (self.stream.guessed_rate or 0)) or None

    def __iter__(self) -> Iterator[Frame]:
        held: Frame | None = None  # A frame lasts until the next one, whatever it says itself.
        try:
            for stored in self._decode():
                frame = self._timed(stored, held)
                if held is None:
                    self._check_colours(frame)
                else:
                    held.end = frame.time
                    yield held
                held = frame
        except VideoError:
            yield from [held] if held else []
            raise
        if held is None:
            raise VideoError(f"{self.path}: it holds no frames")
        yield held

    def _picture_stream(self) -> av.VideoStream:
        moving = [
            s
            for s in self.container.streams.video
            if not s.disposition.attached_pic & s.disposition
        ]
        if not moving:
            raise VideoError(f"{self.path}: there is no video in this file")
        if (decoder := moving[0].codec_context) is None:
            raise VideoError(f"{self.path}: there is no decoder for its video")
        if decoder.width * decoder.height > MAX_FRAME_PIXELS:
            size = f"{decoder.width}x{decoder.height}"
            raise VideoError(f"{self.path}: {size} is more than the limit of 8192x8192 pixels")
        return moving[0]

    def _check_colours(self, first: Frame) -> None:
        import av

        try:
            _ = first.pixels
        except av.FFmpegError as error:
            raise VideoError(f"{self.path}: its colour space cannot be converted to RGB") from error

    def _timed(self, stored: av.VideoFrame, before: Frame | None) -> Frame:
        time = None if stored.time is None else max(stored.time - self.origin, 0.0)
        if before is not None:
            # Joined recordings restart their clocks, and may change their size.
            time = time if time is not None and time > before.time else before.end
            size = before.stored.width, before.stored.height
            stored = stored if (stored.width, stored.height) == size else stored.reformat(*size)
        lasts = float((stored.duration or 0) * (stored.time_base or 0))
        frame = Frame(time or 0.0, (time or 0.0) + (lasts or _USUAL_FRAME_SECONDS), stored)
        if before is not None:
            frame.display = before.display
        return frame

    def _decode(self) -> Iterator[av.VideoFrame]:
        import av

        reached, packets, damaged = 0.0, 0, None
        try:
            for packet in self.container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base is not None:
                    ends = (stamp + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(ends) - self.origin)
                if packet.stream_index != self.stream.index:
                    continue
                packets += packet.size > 0
                try:
                    yield from self.stream.decode(packet)
                except av.InvalidDataError:  # The next key frame may be sound.
                    damaged = reached if damaged is None else damaged
        except av.FFmpegError:
            damaged = reached if damaged is None else damaged
        allowed = _SHORTFALL_IF_FEWER if packets < self.stream.frames else _SHORTFALL
        # Some containers count their duration from zero, and others from their first frame.
        if reached + max(self.origin, 0) < self.duration - allowed:
            raise VideoError(f"{self.path}: cut short at {reached:.1f} s of {self.duration:.1f} s")
        if damaged is not None:
            raise VideoError(f"{self.path}: damaged or cut short at {damaged:.1f} s")
