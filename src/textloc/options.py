"""The choices that callers have. The command line reads them, so NumPy stays out of here."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Literal, get_args

from textloc.errors import OptionError

MethodName = Literal["net", "mser-elm", "surf-svm"]
Effort = Literal["fast", "balanced", "best"]
Preset = Literal["default", "paper"]
Device = Literal["cpu", "cuda"]

Level = Literal["words", "lines"]
Protocol = Literal["iou", "deteval", "icdar2013"]

OneFileFormat = Literal["jsonl", "csv", "paddle", "coco"]
PerPhotoFormat = Literal["icdar2013", "icdar2015", "mlt", "yolo", "yolo-obb", "voc", "labelme"]
LabelFormat = Literal[OneFileFormat, PerPhotoFormat]
ONE_FILE_FORMATS: tuple[str, ...] = get_args(OneFileFormat)
PAGED_FORMATS = ("jsonl", "csv")
# Whether labels refer to a photo's pixels before or after its EXIF rotation.
Frame = Literal["stored", "upright"]

TextFormat = Literal["text", "jsonl", "hocr"]
SubtitleFormat = Literal["srt", "vtt"]
Cover = Literal["fill", "blur", "inpaint"]
REDACTION_MARGIN = 0.33  # text heights
INTERVAL = 0.3  # seconds between searches of a video


def check_choice(name: str, value: object, kind: object) -> None:
    """Raise unless `value` is one of the literals of `kind`."""
    if value not in (allowed := get_args(kind)):
        raise OptionError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


@dataclass(frozen=True)
class Options:
    """The checked settings that a method is loaded with. `Detector` documents each."""

    method: MethodName = "net"
    model: Path | None = None
    effort: Effort = "balanced"
    preset: Preset = "default"
    threads: int = 1
    device: Device = "cpu"
    min_score: float | None = None

    def __post_init__(self) -> None:
        kinds = {"method": MethodName, "effort": Effort, "preset": Preset, "device": Device}
        for name, kind in kinds.items():
            check_choice(name, getattr(self, name), kind)
        if not isinstance(self.threads, Integral) or self.threads < 1:
            raise OptionError(f"threads must be a whole number from 1, not {self.threads!r}")
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise OptionError(f"min_score must be from 0 to 1, not {self.min_score}")
        if self.method != "net" and self.min_score is not None:
            raise OptionError(f"min_score is for net; filter {self.method}'s words by their score")
        if self.method == "net" and self.preset != "default":
            raise OptionError(f"preset {self.preset!r} is for mser-elm and surf-svm, not net")
        if self.method != "net" and self.device != "cpu":
            raise OptionError(f"{self.method} runs on the CPU only")
        if self.method != "net" and self.effort != "balanced":
            raise OptionError(f"effort {self.effort!r} is for net; {self.method} has presets")
