from itertools import count

import numpy as np
import pytest
from lettering import captioned, red_detector, red_ink, scenery, write_video

from textloc.errors import OutputError, VideoError
from textloc.video import redact_video
from textloc.video.frames import Video

av = pytest.importorskip("av")


def frames_of(path):
    with Video(path) as video:
        return list(video)


def test_text_stays_hidden_in_frames_where_the_detector_misses_it(tmp_path):
    scene, numbers = captioned(scenery(640, 160), "PRIVATE", (190, 60)), count()
    source = write_video(tmp_path / "a.mp4", [scene[:, 6 * n : 6 * n + 320] for n in range(28)])

    def forgetful(pixels):
        return red_detector(pixels)[: int(next(numbers) in (8, 9, 18))]

    redact_video(source, copy := tmp_path / "b.mp4", forgetful)
    pictures = [frame.pixels for frame in frames_of(copy)]
    assert [red_ink(picture).sum() for picture in pictures] == [0] * 28
    assert max((picture < 30).mean() for picture in pictures) < 0.2


def test_text_as_bright_as_a_still_scene_is_hidden_when_it_appears(tmp_path):
    plain = np.full((160, 320, 3), 66, np.uint8)  # the brightness of the red ink
    source = write_video(tmp_path / "a.mp4", [plain] * 3 + [captioned(plain, "SECRET")] * 3)
    assert red_ink(frames_of(source)[-1].pixels).any()
    redact_video(source, copy := tmp_path / "b.mp4", red_detector)
    assert not any(red_ink(frame.pixels).any() for frame in frames_of(copy))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_timing_sound_and_colour_are_kept_and_tags_are_not(tmp_path, suffix):
    times = [0, 0.1, 0.15, 1, 1.05, 2, 2.5]
    plain = np.full((160, 320, 3), (40, 160, 220), np.uint8)
    frames = [np.rot90(captioned(plain, "SECRET" * (time == 1)), -1) for time in times]
    source = write_video(tmp_path / "a.mp4", frames, times, turn=90, sound=True)
    redact_video(source, copy := tmp_path / f"b{suffix}", red_detector)

    written = frames_of(copy)
    assert np.diff([frame.time for frame in written]) == pytest.approx(np.diff(times), abs=0.002)
    assert not any(red_ink(frame.pixels).any() for frame in written)
    assert np.abs(written[-1].pixels.astype(int) - plain).max() < 6
    assert b"private" in source.read_bytes()
    assert b"private" not in copy.read_bytes()
    with av.open(str(source)) as before, av.open(str(copy)) as after:
        assert [*map(bytes, after.demux(audio=0))] == [*map(bytes, before.demux(audio=0))]


def test_a_cut_short_video_is_redacted_as_far_as_it_goes(tmp_path):
    frames = [captioned(scenery(seed=n), "SECRET") for n in range(30)]
    whole = write_video(source := tmp_path / "a.mkv", frames).read_bytes()
    source.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(VideoError, match="cut short"):
        redact_video(source, copy := tmp_path / "b.webm", red_detector)
    assert 10 < len(written := frames_of(copy)) < 20
    assert not any(red_ink(frame.pixels).any() for frame in written)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.mp4", "never writes over"), ("b.avi", "use .mp4"), ("b.webm", "sound")]
)
def test_destinations_that_are_refused(tmp_path, name, cause):
    source = write_video(tmp_path / "a.mp4", [scenery()] * 5, sound=True)
    with pytest.raises(OutputError, match=cause):
        redact_video(source, tmp_path / name, red_detector)
    assert list(tmp_path.iterdir()) == [source]


def test_text_that_differs_in_colour_alone_is_covered(tmp_path):
    ground = np.full((160, 320, 3), 66, np.uint8)  # As bright as the red ink.
    frames = [captioned(ground, "SECRET" * (number > 3), size=14) for number in range(8)]
    redact_video(write_video(tmp_path / "a.mp4", frames), tmp_path / "b.mp4", red_detector)
    assert red_ink(frames[-1]).any()
    assert not any(red_ink(frame.pixels).any() for frame in frames_of(tmp_path / "b.mp4"))
