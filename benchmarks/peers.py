"""RapidOCR's detector, by default and at its best tuning. Run alone, it detects in one photo."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

# Neither runtime is to report its use to its maker.
os.environ.update(CI="true", ORT_DISABLE_TELEMETRY="1")

import cv2
from rapidocr import EngineType, RapidOCR

TUNED_LONGEST_SIDE = 640


def default_peer(threads):
    """PP-OCRv6 small on onnxruntime."""
    return _detector({"EngineConfig.onnxruntime.intra_op_num_threads": threads})


def tuned_peer(threads):
    """PP-OCRv4 mobile on OpenVINO, with the photo reduced beforehand."""
    wheel = Path(find_spec("rapidocr_onnxruntime").origin).parent
    detect = _detector(
        {
            "Det.engine_type": EngineType.OPENVINO,
            "Det.limit_side_len": 32,
            "Det.model_path": str(wheel / "models" / "ch_PP-OCRv4_det_infer.onnx"),
            "EngineConfig.openvino.inference_num_threads": threads,
        }
    )

    def detect_reduced(bgr):
        scale = min(1, TUNED_LONGEST_SIDE / max(bgr.shape))
        return [quad / scale for quad in detect(cv2.resize(bgr, None, fx=scale, fy=scale))]

    return detect_reduced


def _detector(settings):
    engine = RapidOCR(params={"Global.log_level": "error", **settings})

    def detect(bgr):
        boxes = engine(bgr, use_cls=False, use_rec=False).boxes
        return [] if boxes is None else list(boxes)

    return detect


if __name__ == "__main__":
    print(default_peer(2)(cv2.imread(sys.argv[1])))
