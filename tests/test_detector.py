"""The contract that every method fulfils, and the front door's own behaviour."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from pages import two_lines
from PIL import Image

import textloc
from textloc.errors import MissingRequirementError, ModelError, OptionError
from textloc.geometry import signed_area

SETTINGS = [
    *({"effort": effort} for effort in ("fast", "balanced", "best")),
    *({"method": m, "preset": p} for m in ("mser-elm", "surf-svm") for p in ("default", "paper")),
]


@pytest.fixture(scope="module", params=SETTINGS, ids=lambda options: "-".join(options.values()))
def detector(request):
    return textloc.Detector(**request.param, threads=1)


def assert_well_formed(found, width, height):
    assert (found.width, found.height) == (width, height)
    for word in found:
        assert signed_area(word.polygon) > 0 and len(word.polygon) % 2 == 0
        assert (word.polygon >= 0).all() and (word.polygon <= (width, height)).all()


def test_clear_text_is_found_and_the_image_is_left_alone(detector):
    page = two_lines()
    pixels = np.array(page.image)
    found = detector(pixels)
    assert_well_formed(found, 640, 300)
    assert np.array_equal(pixels, page.image)
    if detector.options.preset == "default":
        assert page.read_in_order(found)
        assert [len(line.words) for line in found.lines] == [3, 3]


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (1, 5000), (5000, 1), (33, 4000), (300, 200)])
@pytest.mark.parametrize("grey", [0, 255])
def test_a_blank_image_of_any_shape_has_no_text(detector, size, grey):
    found = detector(Image.new("L", size, grey))
    assert (found.words, found.lines, (found.width, found.height)) == ((), (), size)


@pytest.mark.parametrize("square", [0, 1, 8])
def test_noise_and_checkerboards_give_a_result(detector, square):
    noise = np.random.default_rng(0).random((240, 320, 3))
    image = (np.indices((240, 320)) // square).sum(axis=0) % 2 == 0 if square else noise
    assert_well_formed(detector(image), 320, 240)


def test_threads_share_one_detector(detector):
    images = [two_lines().tilt(degrees).image for degrees in (0, 3, -5)]
    alone = [detector(image).to_dict() for image in images]
    with ThreadPoolExecutor(3) as pool:
        assert [found.to_dict() for found in pool.map(detector, images * 2)] == alone * 2


def test_every_stage_is_shown(detector):
    for image in (two_lines().image, Image.new("L", (1, 1))):
        assert len(detector.method.explain(np.asarray(image.convert("RGB")))) >= 4
        assert detector.explain(image).width > 1000


def test_a_bad_model_file_is_named(detector, tmp_path):
    options = vars(detector.options)
    (tmp_path / "junk.onnx").write_bytes(b"junk")
    (tmp_path / "junk.npz").write_bytes(b"junk")
    for name in ("junk.onnx", "junk.npz", "absent.onnx"):
        with pytest.raises(ModelError, match=name):
            textloc.Detector(**options | {"model": tmp_path / name})


def test_each_page_is_searched(tmp_path):
    blank = Image.new("RGB", (50, 50))
    blank.save(path := tmp_path / "scan.TIF", save_all=True, append_images=[two_lines().image])
    assert [len(found) for found in textloc.Detector().pages(path)] == [0, 6]


@pytest.mark.parametrize(
    "options",
    [{"method": "east"}, {"threads": 0}, {"preset": "paper"}, {"effort": "max"}, {"min_score": 2}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        textloc.Detector(**options)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="GPU")
def test_cuda_says_what_to_install():
    with pytest.raises(MissingRequirementError, match="onnxruntime-gpu"):
        textloc.Detector(device="cuda")


def printed_by(code):
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    return json.loads(run.stdout)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_follow_the_cores_allowed():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    assert printed_by(pin + "import textloc; print(textloc.Detector().options.threads)") == 1


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import textloc.cli; textloc.cli.build_app()", {"numpy", "cv2", "PIL", "onnxruntime"}),
        (
            "import textloc, numpy; textloc.detect(numpy.zeros((9, 9)))",
            {"torch", "scipy", "sklearn", "skimage", "av", "fontTools", "textloc.methods.surf_svm"},
        ),
    ],
)
def test_nothing_heavy_is_imported_unused(code, unwanted):
    modules = printed_by(f"{code}; import json, sys; print(json.dumps(list(sys.modules)))")
    assert not unwanted.intersection(modules)
