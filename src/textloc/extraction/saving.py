"""A folder of stroke masks and crops, with an index."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray
from PIL import Image

from textloc.detections import Detections
from textloc.errors import OutputError
from textloc.extraction.cropping import crops
from textloc.extraction.masks import stroke_mask
from textloc.files import StrPath, atomic_path, refuse_existing
from textloc.images import Pixels, load_pages
from textloc.options import Level
from textloc.photos import find_photos, origin, output_paths

_CROP_NAMES = "[0-9][0-9][0-9][0-9]*.png"


def save_png(picture: NDArray[Any], destination: StrPath) -> None:
    """Write pixels or a mask, whole or not at all."""
    with atomic_path(destination) as scratch:
        Image.fromarray(picture).save(scratch, "PNG", compress_level=3)


class Extraction(ExitStack):
    """Within `with`, `add` each of `photos`. The index appears when the block ends."""

    def __init__(
        self,
        paths: Iterable[StrPath],
        folder: StrPath,
        *,
        level: Level = "words",
        enhance: bool = False,
        overwrite: bool = False,
    ) -> None:
        super().__init__()
        self._folder, self._level, self._enhance = Path(folder), level, enhance
        self.index = self._folder / "index.jsonl"
        own = self._folder / "masks", self._folder / "crops"
        self.photos = find_photos(paths, skip=own)
        for photo in self.photos:
            if any(photo.resolve().is_relative_to(inner.resolve()) for inner in own):
                raise OutputError(f"{photo}: this input is among the outputs; use another folder")
        if not overwrite:
            refuse_existing([self.index, *own])
        masks = output_paths(self.photos, own[0], ".png")
        self._stems = {photo: masks[photo].relative_to(own[0]).with_suffix("") for photo in masks}

    def __enter__(self) -> Self:
        scratch = self.enter_context(atomic_path(self.index))
        self._lines = self.enter_context(
            scratch.open("w", encoding="utf-8", errors="backslashreplace")
        )
        return self

    def add(self, photo: Path, detector: Callable[[Pixels], Detections]) -> int:
        """Write the mask and the crops of each page of a photo, and count the crops."""
        count = 0
        for page, pixels in load_pages(photo):
            stem = self._stems[photo].as_posix() + ("" if page is None else f"/page-{page}")
            count += self._add_page(pixels, detector(pixels), stem, origin(photo.as_posix(), page))
        return count

    def _add_page(
        self, pixels: Pixels, found: Detections, stem: str, source: dict[str, Any]
    ) -> int:
        mask = f"masks/{stem}.png"
        save_png(stroke_mask(pixels, found), self._folder / mask)
        for stale in (self._folder / "crops" / stem).glob(_CROP_NAMES):
            stale.unlink()
        records = found.to_dict()[self._level]
        for number, crop in enumerate(
            crops(pixels, found, level=self._level, enhance=self._enhance)
        ):
            save_png(crop, self._folder / (name := f"crops/{stem}/{number:04}.png"))
            record = {"crop": name, **source, "mask": mask, **records[number]}
            print(json.dumps(record, ensure_ascii=False), file=self._lines)
        return len(records)
