"""Hand-made detections, a stand-in detector and small videos, so that tests need no weights."""

from fractions import Fraction

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from textloc.detections import Word
from textloc.geometry import box_polygon
from textloc.layout import arrange

RED = (220, 0, 0)


def outlined(page):
    """A `Page`'s drawn words as its detections."""
    return arrange([Word(polygon) for polygon in page.words], *page.image.size)


def red_ink(pixels):
    red, green, blue = np.moveaxis(np.asarray(pixels)[..., :3].astype(int), -1, 0)
    return red - np.maximum(green, blue) > 70


def red_detector(pixels):
    """Takes each run of red marks for a word."""
    ink = red_ink(pixels)
    count, labels = cv2.connectedComponents(cv2.dilate(ink.view(np.uint8), np.ones((7, 7), "u1")))
    boxes = (cv2.boundingRect((ink & (labels == n)).view(np.uint8)) for n in range(1, count))
    words = [Word(box_polygon([x, y, x + w, y + h]), 0.9) for x, y, w, h in boxes if h > 8]
    return arrange(words, *pixels.shape[1::-1])


def scenery(width=320, height=160, seed=0):
    """A blotchy picture with no red in it."""
    blotches = np.random.default_rng(seed).integers(130, 255, (height // 16, width // 16))
    grey = cv2.resize(blotches.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
    return np.dstack([grey] * 3)


def captioned(picture, text, at=(20, 100), size=28, ink=RED):
    image, font = Image.fromarray(picture), ImageFont.load_default(size)
    for word, x in zip(text.split(), _starts(text, font), strict=True):
        ImageDraw.Draw(image).text((at[0] + x, at[1]), word, ink, font, stroke_width=size // 28)
    return np.asarray(image)


def _starts(text, font):
    return np.cumsum([0, *(font.getlength(word) + font.size / 2 for word in text.split())])[:-1]


def write_video(path, frames, times=None, *, turn=0, mirror=False, sound=None, options=None):
    """Frames at `times` (by default 20 a second), with a title tag and any rotation metadata."""
    import av

    times = np.arange(len(frames)) / 20 if times is None else times
    with av.open(str(path), "w", options=options or {}) as output:
        output.metadata["title"] = "a private title"
        settings = {"preset": "ultrafast", "crf": "18", "g": "10"}
        stream = output.add_stream("libx264", 20, settings)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if turn or mirror:
            stream.set_display_rotation(turn, hflip=mirror)
        audio = output.add_stream(sound, 8000, layout="mono") if sound else None
        for time, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if audio:
            tone = np.sin(np.arange(int(8000 * times[-1]), dtype=np.float32))[None] / 4
            samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            output.mux([*audio.encode(samples), *audio.encode(None)])
    return path
