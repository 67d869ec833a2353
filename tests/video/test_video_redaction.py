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
    source = write_video(tmp_path / "a.mp4", frames, times, turn=90, sound="aac")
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


@pytest.mark.parametrize(("name", "cause"), [("a.mp4", "never writes over"), ("b.avi", "use .mp4")])
def test_destinations_that_are_refused(tmp_path, name, cause):
    source = write_video(tmp_path / "a.mp4", [scenery()] * 5, sound="aac")
    with pytest.raises(OutputError, match=cause):
        redact_video(source, tmp_path / name, red_detector)
    assert list(tmp_path.iterdir()) == [source]


def test_text_that_differs_in_colour_alone_is_covered(tmp_path):
    ground = np.full((160, 320, 3), 66, np.uint8)  # As bright as the red ink.
    frames = [captioned(ground, "SECRET" * (number > 3), size=14) for number in range(8)]
    redact_video(write_video(tmp_path / "a.mp4", frames), tmp_path / "b.mp4", red_detector)
    assert red_ink(frames[-1]).any()
    assert not any(red_ink(frame.pixels).any() for frame in frames_of(tmp_path / "b.mp4"))


def lengths(path):
    """In seconds: the file's, by its header, and its sound's."""
    with av.open(path) as file:
        sound = sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0))
        return file.duration / av.time_base, sound


@pytest.mark.parametrize(
    ("name", "sound", "copy"), [("a.mp4", "aac", "b.webm"), ("a.mov", "pcm_alaw", "b.mp4")]
)
def test_sound_that_the_format_cannot_hold_is_encoded_anew(tmp_path, name, sound, copy):
    source = write_video(tmp_path / name, [scenery()] * 40, sound=sound)
    redact_video(source, tmp_path / copy, red_detector)
    assert lengths(tmp_path / copy) == pytest.approx((2, 2), abs=0.25)


def test_joined_recordings_start_at_zero_and_keep_their_sound(tmp_path):
    late = {"output_ts_offset": "3600"}
    source = write_video(tmp_path / "a.ts", [scenery()] * 40, sound="aac", options=late)
    source.write_bytes(2 * source.read_bytes())
    redact_video(source, tmp_path / "b.mkv", red_detector)
    assert lengths(tmp_path / "b.mkv") == pytest.approx((4.2, 4.2), abs=0.25)
