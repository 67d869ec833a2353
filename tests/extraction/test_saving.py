import json

import numpy as np
from pages import Page, two_lines
from PIL import Image


def index(folder):
    return [json.loads(row) for row in (folder / "index.jsonl").read_text().splitlines()]


def test_the_extract_command_writes_masks_crops_and_an_index(run, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    two_lines().image.save(photos / "sign.png")
    first, second = (Page(400, 160).write(40, 40, text, 60).image for text in ("ONE", "TWO WAY"))
    first.save(photos / "scan.tif", save_all=True, append_images=[second])
    (photos / "empty.jpg").touch()

    status, _, err = run("extract", photos, "--output", out := photos / "out")
    assert (status, "empty.jpg: it is empty" in err) == (1, True)
    rows = index(out)
    assert [row.get("page") for row in rows] == [0, 1, 1, *[None] * 6]
    assert rows[3]["crop"] == "crops/sign/0000.png"
    assert len({(out / row["crop"]).read_bytes() for row in rows}) == 9
    mask = np.asarray(Image.open(out / rows[-1]["mask"]))
    ink = np.asarray(two_lines().image.convert("L")) < 160
    assert (mask & ink).sum() / (mask | ink).sum() > 0.9

    assert "--overwrite" in run("extract", photos, "--output", out).err
    run("extract", photos, "--output", out, "--level", "lines", "--enhance", "--overwrite")
    assert {out / row["crop"] for row in index(out)} == set((out / "crops").rglob("*.png"))
    assert len(index(out)) == 4


def test_extracting_never_writes_over_an_input(run, tmp_path):
    (crops := tmp_path / "crops" / "0000").mkdir(parents=True)
    two_lines().image.save(photo := crops / "0000.png")
    before = photo.read_bytes()
    assert run("extract", photo, "--output", tmp_path, "--overwrite").status == 1
    assert photo.read_bytes() == before
