from typing import Literal

Protocol = Literal["iou", "deteval", "icdar2013"]
