"""The `tesseract` program as a reader of crops."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence

from PIL import Image

from textloc.errors import MissingRequirementError, OptionError, TextlocError
from textloc.images import Pixels

# The crop is one run of text. Modes that look for lines first give up on many short words.
_SINGLE_WORD_MODE = 8
_LEVEL, _PAGE, _CONFIDENCE, _TEXT = 0, 1, 10, 11  # columns of the TSV output
_WORD_LEVEL = "5"


class Tesseract:
    """Reads any number of crops with one run of the program.

    Args:
        languages: Tesseract's names, joined by `+` or commas, such as `"kan+eng"`.
    """

    def __init__(self, languages: str = "eng") -> None:
        if (program := shutil.which("tesseract")) is None:
            raise MissingRequirementError(
                "the tesseract program is not installed. On Debian or Ubuntu, run: "
                "apt install tesseract-ocr; on macOS: brew install tesseract tesseract-lang"
            )
        self._program = program
        self.languages = languages.replace(",", " ").replace("+", " ").split()
        if not self.languages:
            raise OptionError("name at least one language, such as eng or kan+eng")
        installed = self._run("--list-langs").splitlines()[1:]
        if missing := [name for name in self.languages if name not in installed]:
            packages = (f"tesseract-ocr-{name.lower().replace('_', '-')}" for name in missing)
            raise MissingRequirementError(
                f"Tesseract has no language {', '.join(missing)}; it has "
                f"{', '.join(installed) or 'none'}. On Debian or Ubuntu, run: "
                f"apt install {' '.join(packages)}"
            )

    def __call__(self, crops: Sequence[Pixels]) -> list[tuple[str, float]]:
        """Each crop's text, and a confidence from 0 to 1: that of its least sure word."""
        return [
            (" ".join(text for text, _ in words), min((sure for _, sure in words), default=0.0))
            for words in self.words(crops, _SINGLE_WORD_MODE)
        ]

    def words(self, images: Sequence[Pixels], mode: int) -> list[list[tuple[str, float]]]:
        """The words in each image with their confidences, by a page segmentation mode (`--psm`)."""
        if len(images) == 0:
            return []
        first, *others = map(Image.fromarray, images)
        pages = io.BytesIO()
        first.save(pages, "TIFF", save_all=True, append_images=others)
        settings = ["-l", "+".join(self.languages), "--psm", str(mode), "--dpi", "300"]
        table = self._run(
            "stdin", "stdout", *settings, "-c", "tessedit_create_tsv=1", given=pages.getvalue()
        )
        words: list[list[tuple[str, float]]] = [[] for _ in images]
        for row in table.splitlines():
            cells = row.split("\t")
            if cells[_LEVEL] == _WORD_LEVEL and (text := cells[_TEXT].strip()):
                words[int(cells[_PAGE]) - 1].append((text, float(cells[_CONFIDENCE]) / 100))
        return words

    def _run(self, *arguments: str, given: bytes = b"") -> str:
        # On images this small, its threads cost more than they save.
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(
            [self._program, *arguments], input=given, capture_output=True, env=environment
        )
        if done.returncode:
            complaint = " ".join(done.stderr.decode(errors="replace").split())[-300:]
            raise TextlocError(f"tesseract failed with status {done.returncode}: {complaint}")
        return done.stdout.decode(errors="replace")
