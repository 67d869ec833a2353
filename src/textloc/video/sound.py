"""Carrying a video's sound into its copy: untouched where the format allows, and on its clock."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from textloc.video.frames import Video

if TYPE_CHECKING:
    import av

_SAMPLE_RATE = 48_000


def sound_packets(
    source: Video, output: av.container.OutputContainer, codec: str
) -> Iterator[av.Packet]:
    """Adds the source's sound streams to `output` at once, and gives their packets as needed.

    Sound that the output's format cannot hold is encoded anew with `codec`.
    """
    import av

    streams = [stream for stream in source.container.streams.audio if stream.codec_context]
    tracks = {stream.index: _Track(stream, source.origin, output, codec) for stream in streams}

    def packets() -> Iterator[av.Packet]:
        with suppress(av.FFmpegError):  # Reading the pictures reports the damage.
            for packet in source.container.demux(*streams) if streams else ():
                with suppress(av.InvalidDataError):
                    yield from tracks[packet.stream_index].carry(packet)
        for track in tracks.values():
            yield from track.finish()

    return packets()


class _Track:
    def __init__(
        self, stream: av.AudioStream, start: float, output: av.container.OutputContainer, codec: str
    ) -> None:
        self._source, self._encodes = stream, False
        self._shift = -round(start / float(stream.time_base))
        self._latest: tuple[int, int] | None = None  # a packet's time and duration
        try:
            self._copy = output.add_stream_from_template(stream)
        except ValueError:
            layout = "mono" if stream.codec_context.channels == 1 else "stereo"
            added = output.add_stream(codec, _SAMPLE_RATE, layout=layout)
            self._copy, self._encodes = cast("av.AudioStream", added), True

    def carry(self, packet: av.Packet) -> list[av.Packet]:
        if packet.dts is None or packet.is_corrupt:
            return []
        if self._latest and packet.dts + self._shift < self._latest[0]:
            self._shift = sum(self._latest) - packet.dts  # Joined recordings restart their clocks.
        packet.pts = packet.dts = time = packet.dts + self._shift
        self._latest = time, packet.duration or 1
        if self._encodes:
            frames = self._source.decode(packet)
            return [encoded for frame in frames for encoded in self._copy.encode(frame)]
        packet.stream = self._copy
        return [packet]

    def finish(self) -> list[av.Packet]:
        return self._copy.encode(None) if self._encodes else []
