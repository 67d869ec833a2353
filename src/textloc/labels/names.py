"""The choices that label files offer. The command line imports this, so it stays light."""

from typing import Literal, get_args

OneFileFormat = Literal["jsonl", "csv", "paddle", "coco"]
PerPhotoFormat = Literal["icdar2013", "icdar2015", "mlt", "yolo", "yolo-obb", "voc", "labelme"]
LabelFormat = Literal[OneFileFormat, PerPhotoFormat]
# Whether coordinates refer to a photo's pixels before or after its EXIF rotation.
Frame = Literal["stored", "upright"]

FORMATS: tuple[str, ...] = get_args(LabelFormat)
ONE_FILE_FORMATS: tuple[str, ...] = get_args(OneFileFormat)
