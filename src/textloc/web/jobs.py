"""What a worker process does with an uploaded photo: one function for each route."""

import base64
import io
import json
import signal
import time
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, get_args

import numpy as np
from PIL import Image

from textloc import extraction
from textloc.detections import Detections
from textloc.detector import Detector
from textloc.extraction.redacting import without_ghosts
from textloc.images import Pixels, load_image, open_image, page_count, upright_pixels
from textloc.options import MethodName

_PREVIEW_SIDE, _STAGE_SIDE = 2048, 640
_LOSSLESS = ("PNG", "GIF", "BMP", "TIFF", "PPM")


class Jobs:
    """A worker's handler. `options` are those of the server's method; the others have defaults."""

    def __init__(self, options: dict[str, Any], seconds: int) -> None:
        self._options, self._seconds = options, seconds
        self._kept: dict[str, Detector] = {}
        # A slider asks for many thresholds, and each is a network with its own memory.
        self._with_threshold = lru_cache(maxsize=1)(self._load)
        self.detector(options["method"], None)

    def __call__(self, job: str, *request: Any) -> Any:
        """The reply's body, in base64, and its headers."""
        if job == "min_scores":
            return {method: self._min_score(method) for method in get_args(MethodName)}
        name, photo, choices = request
        _die_after(self._seconds)
        try:
            upload = Upload(self, name, Path(photo), **choices)
            return base64.b64encode(_JOBS[job](upload)).decode(), upload.headers
        finally:
            _die_after(0)

    def detector(self, method: str | None, min_score: float | None) -> Detector:
        """The detector for a request's choices. Only the network takes the score itself."""
        method = method or self._options["method"]
        if method == "net" and min_score is not None and min_score != self._min_score(method):
            return self._with_threshold(method, min_score=min_score)
        if method not in self._kept:
            self._kept[method] = self._load(method)
        return self._kept[method]

    @cached_property
    def thorough(self) -> Detector:
        """The network as redaction uses it, with the server's model if that is a network."""
        own = ("model", "device") if self._options["method"] == "net" else ()
        return extraction.thorough_detector(threads=1, **{key: self._options[key] for key in own})

    def _min_score(self, method: str) -> float:
        return getattr(self.detector(method, None).method, "min_score", 0) if method == "net" else 0

    def _load(self, method: str, **changes: Any) -> Detector:
        own = self._options if method == self._options["method"] else {"threads": 1}
        detector = Detector(**{**own, "method": method, **changes})
        # A first run imports and allocates, which should not count in a photo's time.
        detector(np.asarray(Image.linear_gradient("L").resize((64, 64))))
        return detector


class Upload:
    """A photo and what is asked of it. Each step is done only if a job needs it."""

    def __init__(
        self, jobs: Jobs, name: str, path: Path, method: str, min_score: float | None, page: int
    ) -> None:
        self.name, self.path, self.page = name, path, page
        self.headers: dict[str, str] = {}
        self.jobs, self._method, self._min_score = jobs, method, min_score

    @cached_property
    def detector(self) -> Detector:
        return self.jobs.detector(self._method, self._min_score)

    @cached_property
    def pixels(self) -> Pixels:
        return load_image(self.path, self.page)

    @cached_property
    def found(self) -> Detections:
        pixels, detector, began = self.pixels, self.detector, time.perf_counter()
        found = detector(pixels)
        self.headers["Server-Timing"] = f"detect;dur={1000 * (time.perf_counter() - began):.1f}"
        if detector.options.method != "net" and (least := self._min_score):
            return found.filter(lambda word: word.score >= least)
        return found


def detect(upload: Upload) -> bytes:
    with open_image(upload.path) as image:
        pages = page_count(image)
    paging = {"page": upload.page, "pages": pages} if pages > 1 else {}
    return json.dumps({"image": upload.name, **paging, **upload.found.to_dict()}).encode()


def mask(upload: Upload) -> bytes:
    return _encoded(Image.fromarray(extraction.stroke_mask(upload.pixels, upload.found)), "PNG")


def crops(upload: Upload) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for index, crop in enumerate(extraction.crops(upload.pixels, upload.found)):
            archive.writestr(f"word-{index:04}.png", _encoded(Image.fromarray(crop), "PNG"))
        archive.writestr("words.json", detect(upload))
    return content.getvalue()


def redact(upload: Upload) -> bytes:
    """A leak costs more than a needless box, so a thorough search adds to the words found."""
    with open_image(upload.path, upload.page) as image:
        lossless = image.format in _LOSSLESS
        if image.has_transparency_data:
            upload.pixels = upright_pixels(without_ghosts(image))
    found, faint = upload.found, upload.jobs.thorough(upload.pixels)
    hidden = extraction.redact(upload.pixels, replace(found, lines=found.lines + faint.lines))
    upload.headers["Content-Type"] = "image/png" if lossless else "image/jpeg"
    return _encoded(Image.fromarray(hidden), "PNG" if lossless else "JPEG")


def stages(upload: Upload) -> bytes:
    shown = [
        {"title": title, "picture": _data_uri(_reduced(picture, _STAGE_SIDE))}
        for title, picture in upload.detector.method.explain(upload.pixels)
    ]
    return json.dumps(shown).encode()


def preview(upload: Upload) -> bytes:
    return _reduced(upload.pixels, _PREVIEW_SIDE)


_JOBS: dict[str, Callable[[Upload], bytes]] = {
    job.__name__: job for job in (detect, mask, crops, redact, stages, preview)
}


def _reduced(pixels: np.ndarray, side: int) -> bytes:
    picture = Image.fromarray(pixels).convert("RGB")
    picture.thumbnail((side, side))
    return _encoded(picture, "JPEG")


def _encoded(picture: Image.Image, format: str) -> bytes:
    picture.save(content := io.BytesIO(), format, quality=92, compress_level=3)
    return content.getvalue()


def _data_uri(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _die_after(seconds: int) -> None:
    """End this process unless called again in time; 0 cancels. Works even inside a decoder."""
    if hasattr(signal, "alarm"):
        signal.alarm(seconds)
