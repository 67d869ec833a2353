"""The choices that scoring offers. The command line imports this, so it stays light."""

from typing import Literal

Protocol = Literal["iou", "deteval", "icdar2013"]
Level = Literal["words", "lines"]
