import json
import shutil

import numpy as np
import pytest
from lettering import RED, captioned, red_detector, red_ink, scenery, write_video

from textloc.errors import VideoError
from textloc.extraction import crop
from textloc.geometry import bounding_box
from textloc.methods.net.runtime import SHIPPED_NETWORK
from textloc.video import read_tracks, track_text
from textloc.video.frames import Video

av = pytest.importorskip("av")
STILL, WIDE = scenery(), scenery(960, 320)


def tracks_of(path, detector=red_detector, **options):
    return sorted(track_text(path, detector, **options), key=lambda track: track.start)


def spans(tracks):
    return np.array([(track.start, track.end) for track in tracks])


def close_to(*expected, within=0.06):
    return pytest.approx(np.array(expected), abs=within)


def passing(number):
    return WIDE[number : number + 160, 5 * number : 5 * number + 320]


@pytest.mark.parametrize("behind", [lambda _: STILL, passing], ids=["still", "moving"])
@pytest.mark.parametrize(
    "texts",
    [
        ("Hello there", "Good night"),
        ("Brinjal", "Beans"),
        ("Next is chapter 1", "Next is chapter 2"),
        ("Stop", "Stop here"),
        ("Stop here", "Stop"),
    ],
    ids=" then ".join,
)
def test_a_caption_replaced_in_place_is_a_new_track(tmp_path, texts, behind):
    shown = [""] * 3 + [texts[0]] * 18 + [texts[1]] * 16 + [""] * 3
    frames = [captioned(behind(number), text) for number, text in enumerate(shown)]
    tracks = tracks_of(write_video(tmp_path / "a.mp4", frames))
    assert spans(tracks) == close_to((0.15, 1.05), (1.05, 1.85))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_come_from_the_container_at_a_varying_rate(tmp_path, name):
    times = np.concatenate([np.arange(30) / 60, [0.5, 2.5, 2.6], 5 + np.arange(20) / 10])
    texts = [("Slide" if t == 0.5 else "Brief" if 5.45 < t < 5.75 else "") for t in times]
    video = write_video(tmp_path / name, [captioned(STILL, text) for text in texts], times)
    assert spans(tracks_of(video)) == close_to((0.5, 2.5), (5.5, 5.8), within=0.002)


def test_a_changing_digit_is_a_new_track(tmp_path):
    frames = [captioned(STILL, f"Price 4{digit}") for digit in "5638" for _ in range(10)]
    assert spans(tracks_of(write_video(tmp_path / "a.mp4", frames)))[:, 0] == close_to(
        0, 0.5, 1, 1.5
    )


def test_a_caption_is_one_track_over_busy_changing_scenes(tmp_path):
    busy = [scenery(1280, 640, seed)[::4, ::2] for seed in range(3)]
    frames = [
        captioned(busy[n // 15][:, 7 * n :][:, :320].copy(), "Stay with me") for n in range(45)
    ]
    assert spans(tracks_of(write_video(tmp_path / "a.mp4", frames))) == close_to((0, 2.25))


def test_a_fade_is_one_track(tmp_path):
    strengths = np.interp(np.arange(50), [10, 18, 34, 42], [0, 1, 1, 0])
    text = captioned(STILL, "Fading words").astype(float)
    frames = [(STILL + share * (text - STILL)).astype(np.uint8) for share in strengths]
    assert spans(tracks_of(write_video(tmp_path / "a.mp4", frames))) == close_to(
        (0.5, 2.1), within=0.2
    )


def test_a_dissolve_is_two_tracks(tmp_path):
    first, second = (captioned(STILL, text).astype(float) for text in ("One thing", "Another"))
    shares = np.interp(np.arange(60), [20, 36], [0, 1])
    frames = [(first + share * (second - first)).astype(np.uint8) for share in shares]
    assert spans(tracks_of(write_video(tmp_path / "a.mp4", frames))) == close_to(
        (0, 1.4), (1.4, 3), within=0.41
    )


def test_one_track_through_camera_motion_and_a_gap(tmp_path):
    scene = captioned(captioned(WIDE, "BAKERY", (200, 70)), "OPEN", (220, 130))
    corners = [(4 * n, round(30 + 12 * np.sin(n / 5))) for n in range(44)]
    frames = [scene[y : y + 160, x : x + 320] for x, y in corners]
    frames[20:26] = [STILL] * 6
    tracks = tracks_of(write_video(tmp_path / "a.mp4", frames))
    assert spans(tracks) == close_to((0, 2.2), (0, 2.2))
    upper = min(tracks, key=lambda track: track.at(0)[0, 1])
    assert [time for time, _ in upper.positions] == pytest.approx(np.arange(44) / 20)
    places = np.array([polygon[0] for _, polygon in upper.positions]) + corners
    assert np.ptp(np.delete(places, range(20, 26), axis=0), axis=0).max() < 3


def test_a_ticker_is_one_track(tmp_path):
    frames = [captioned(STILL, "The news goes on and on", (310 - 7 * n, 100)) for n in range(70)]
    assert len(tracks_of(write_video(tmp_path / "a.mp4", frames))) == 1


def test_a_still_picture_is_searched_once_and_gives_the_same_tracks(tmp_path):
    frames = [captioned(STILL, "Two words")] * 40 + [captioned(STILL, "Other", (90, 20))] * 40
    video, calls = write_video(tmp_path / "a.mp4", frames), []
    tracks = tracks_of(video, lambda pixels: calls.append(1) or red_detector(pixels))
    assert len(calls) <= 8
    assert spans(tracks) == pytest.approx(spans(tracks_of(video, interval=0)))
    assert len(tracks_of(video, level="words")) == 3


def test_a_passing_false_alarm_is_no_track(tmp_path):
    frames = [captioned(passing(number), "Fence") for number in range(50)]
    video, calls = write_video(tmp_path / "a.mp4", frames), []

    def fickle(pixels):
        calls.append(1)
        return red_detector(pixels)[: int(len(calls) == 2)]

    assert tracks_of(video, fickle) == []


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_rotation_metadata_is_honoured(tmp_path, turn, mirror):
    upright = captioned(STILL, "Upright")
    stored = np.rot90(upright[:, ::-1] if mirror else upright, -turn // 90)
    (track,) = tracks_of(write_video(tmp_path / "a.mp4", [stored] * 5, turn=turn, mirror=mirror))
    assert bounding_box(track.at(0)) == pytest.approx(red_detector(upright).words[0].box, abs=2)


def test_the_sharpest_view_is_kept_and_read_once(tmp_path):
    import cv2

    sharp, calls = captioned(STILL, "In focus"), []
    frames = [cv2.GaussianBlur(sharp, (0, 0), 0.01 + abs(n - 18) / 12) for n in range(36)]
    tracks = tracks_of(write_video(tmp_path / "a.mp4", frames), snapshots=True)
    (track,) = read_tracks(tracks, lambda crops: calls.append(crops) or ["In", "focus"])
    assert (track.text, len(calls)) == ("In focus", 1)
    assert (np.abs(crop(*track.sharpest[:2]) - np.array(RED)).max(axis=2) < 50).mean() > 0.1


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})], ids=["mp4", "mkv"]
)
def test_a_cut_short_file_gives_its_tracks_and_an_error(tmp_path, name, options):
    frames = [captioned(passing(number), "So far") for number in range(60)]
    whole = write_video(video := tmp_path / name, frames, options=options).read_bytes()
    video.write_bytes(whole[: len(whole) // 2])
    tracks = track_text(video, red_detector)
    assert 1 < next(tracks).end < 2
    with pytest.raises(VideoError, match=r"a\.\w+: cut short at 1\.\d s of 3\.0 s"):
        next(tracks)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "No such file"),
        ("a.mp4", b"", "it is empty"),
        ("a.txt", b"Plain text\n" * 500, "not a video"),
        ("a.ffconcat", b"ffconcat version 1.0\nfile b.mp4\n", "not a video"),
    ],
    ids=["missing", "empty", "text", "playlist"],
)
def test_what_is_not_a_video(run, tmp_path, name, content, cause):
    write_video(tmp_path / "b.mp4", [STILL] * 3)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    status, out, err = run("video", tmp_path / name, "--output", tmp_path / "tracks.jsonl")
    assert (status, out, f"{name}: {cause}" in err) == (1, "", True)
    assert not (tmp_path / "tracks.jsonl").exists()


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = write_video(tmp_path / "old.mp4", [scenery()] * 5)
    path.write_bytes(path.read_bytes().replace(b"private", b"priv\xe9e!"))
    with Video(path) as video:
        assert len(list(video)) == 5


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_the_video_command(run, tmp_path):
    blank = np.full((240, 480, 3), 255, np.uint8)
    frames = [captioned(blank, text, (40, 90), 56) for text in ["FIRST STOP", "LAST CALL"]]
    video = write_video(tmp_path / "a: b.mp4", [frames[0]] * 10 + [frames[1]] * 10, sound="aac")
    outputs = ["--subtitles", tmp_path / "a.srt", "--annotate", tmp_path / "b.mp4"]
    status, out, _ = run("video", video, "--crops", tmp_path / "crops", *outputs)
    first, second = map(json.loads, out.splitlines())
    assert status == 0
    assert list(first) == ["track", "start", "end", "score", "text", "positions", "crop"]
    assert (second["track"], list(second["positions"][0])) == (1, ["time", "polygon"])
    assert (tmp_path / "crops" / "track-0001.png").is_file()
    assert (tmp_path / "a.srt").read_text() == (
        "1\n00:00:00,000 --> 00:00:00,500\nFIRST STOP\n\n"
        "2\n00:00:00,500 --> 00:00:01,000\nLAST CALL\n\n"
    )
    with Video(tmp_path / "b.mp4") as annotated:
        greens = [red_ink(frame.pixels[..., [1, 0, 2]]).sum() for frame in annotated]
    assert len(greens) == 20
    assert min(greens) > 100
    assert "--overwrite" in run("video", video, *outputs).err
    assert "never writes over" in run("video", video, "--annotate", video, "--overwrite").err


@pytest.mark.parametrize("speed", [0, 3])
def test_text_that_differs_in_colour_alone(tmp_path, speed):
    ground = np.full((160, 320, 3), 66, np.uint8)  # As bright as the red ink.
    shown = [""] * 3 + ["Brinjal"] * 18 + ["Lentils"] * 16 + [""] * 3
    frames = [captioned(ground, text, (20 + speed * n, 100)) for n, text in enumerate(shown)]
    tracks = tracks_of(write_video(tmp_path / "a.mp4", frames))
    assert spans(tracks) == close_to((0.15, 1.05), (1.05, 1.85))


def test_the_model_is_never_written_over(run, tmp_path):
    video, model = write_video(tmp_path / "a.mp4", [scenery()] * 3), tmp_path / "my.onnx"
    shutil.copy(SHIPPED_NETWORK, model)
    status, _, err = run("video", video, "--model", model, "--output", model, "--overwrite")
    assert (status, "never writes over" in err) == (1, True)
    assert model.read_bytes() == SHIPPED_NETWORK.read_bytes()
