"""The front door: an image in, `Detections` out."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from textloc.detections import Detections
from textloc.drawing import Stage, draw_sheet
from textloc.files import StrPath
from textloc.images import ImageSource, Pixels, load_image, load_pages
from textloc.layout import arrange
from textloc.methods import load_method
from textloc.options import Device, Effort, MethodName, Options, Preset


class Detector:
    """Loads a method once; call it on any number of images, from any thread.

    Args:
        method: `"net"`, `"mser-elm"` or `"surf-svm"`.
        model: a file from `textloc train` or `textloc teach`, in place of the shipped model.
        effort: how closely the network looks: `"fast"`, `"balanced"` or `"best"`.
        preset: `"paper"` runs a paper's method exactly as published.
        threads: the network's threads; by default, the cores that this process may use.
        device: `"cpu"`, or `"cuda"` with onnxruntime-gpu installed.
        min_score: the least score of a word that the network reports; lower finds fainter text.
    """

    def __init__(
        self,
        method: MethodName = "net",
        *,
        model: StrPath | None = None,
        effort: Effort = "balanced",
        preset: Preset = "default",
        threads: int | None = None,
        device: Device = "cpu",
        min_score: float | None = None,
    ) -> None:
        # OpenCV's count honours both the affinity mask and a container's CPU quota.
        threads = cv2.getNumberOfCPUs() if threads is None else threads
        path = None if model is None else Path(model)
        self.options = Options(method, path, effort, preset, threads, device, min_score)
        self.method = load_method(self.options)

    def __call__(self, image: ImageSource) -> Detections:
        """The text in an image; for a multi-page file, in its first page."""
        found = self._detect(load_image(image))
        # Anywhere but in a notebook, holding on to each image's pixels would only fill the memory.
        in_notebook = "IPython" in sys.modules and not hasattr(image, "read")
        showable = in_notebook or isinstance(image, str | os.PathLike)
        return replace(found, source=image) if showable else found

    def pages(self, image: ImageSource) -> Iterator[Detections]:
        """The text in each page of a multi-page TIFF. Any other image has one page."""
        return (self._detect(pixels) for _, pixels in load_pages(image))

    def explain(self, image: ImageSource) -> Image.Image:
        """One sheet that shows each of the method's stages on this image."""
        pixels = load_image(image)
        result = Stage("Words and lines", np.asarray(self._detect(pixels).draw(pixels)))
        return draw_sheet([Stage("Photo", pixels), *self.method.explain(pixels), result])

    def _detect(self, pixels: Pixels) -> Detections:
        height, width = pixels.shape[:2]
        return arrange(self.method.find_words(pixels), width, height)


def detect(image: ImageSource, **options: Any) -> Detections:
    """The text in an image: a path, bytes, a file object, a PIL image, or an array.

    Takes `Detector`'s options. Detectors with a shipped model are kept between calls.
    """
    # A model file may be rewritten between calls, so it is read each time.
    load = _shipped_detector if options.get("model") is None else Detector
    return load(**options)(image)


_shipped_detector = lru_cache(maxsize=8)(Detector)
