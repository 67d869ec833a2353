import json
import math
import zipfile

import numpy as np
import pytest
from PIL import Image

from textloc.errors import LabelError
from textloc.labels import read_labels, read_with_results

BOX = [[10, 20], [60, 20], [60, 40], [10, 40]]
ITEM = json.dumps({"transcription": "Open", "points": BOX})
VOC = """<annotation><filename>a.jpg</filename><size><width>200</width><height>100</height></size>
<object><name>sign</name><part><bndbox><xmin>1</xmin></bndbox></part><difficult>0</difficult>
<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>60</xmax><ymax>40.0</ymax></bndbox></object>
</annotation>"""
SVT = """<tagset><image><imageName>a.jpg</imageName><Resolution x="200" y="100"/><taggedRectangles>
<taggedRectangle height="20" width="50" x="10" y="20"><tag>Open</tag></taggedRectangle>
</taggedRectangles></image></tagset>"""
COCO = {
    "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 100}],
    "annotations": [{"image_id": 7, "bbox": [10, 20, 50, 20], "segmentation": []}],
}
COCO_TEXT = {
    "imgs": {"7": COCO["images"][0]},
    "anns": {"1": {"image_id": 7, "mask": np.ravel(BOX).tolist(), "utf8_string": "Open"}},
}
LABELME = {
    "shapes": [{"label": "Open", "points": [[60, 40], [10, 20]], "shape_type": "rectangle"}],
    "imagePath": "..\\moved\\a.jpg",
}
# The same word in every format: file name, content, transcription.
SAMPLES = {
    "paddle": ("Label.txt", f"a.jpg\t[{ITEM}]", "Open"),
    "paddle-results": ("det_results.txt", f"a.jpg\t[{BOX}]", None),
    "jsonl": ("r.jsonl", json.dumps({"image": "a.jpg", "words": [{"polygon": BOX}]}), None),
    "icdar2013-train": ("gt_a.txt", '10 20 60 40 "Open"', "Open"),
    "icdar2013-test": ("gt_a.txt", '10, 20, 60, 40, "Open"', "Open"),
    "icdar2015": ("gt_a.txt", "10,20,60,20,60,40,10,40,Open", "Open"),
    "anticlockwise": ("gt_a.txt", "10,20,10,40,60,40,60,20,Open", "Open"),
    "from-the-bottom": ("gt_a.txt", "10,40,60,40,60,20,10,20,Open", "Open"),
    "mlt": ("a.txt", "10,20,60,20,60,40,10,40,Latin,Open", "Open"),
    "td500": ("a.gt", "0 0 10 20 50 20 0.000000", None),
    "yolo": ("a.txt", "0 0.175 0.3 0.25 0.2", None),
    "yolo-obb": ("a.txt", "3 0.05 0.2 0.3 0.2 0.3 0.4 0.05 0.4", None),
    "totaltext": (
        "poly_gt_a.txt",
        "x: [[10  60 60\n  10]], y: [[20 20 40 40]], ornt: [u'h'], transcriptions: [u'Open']",
        "Open",
    ),
    "voc": ("a.xml", VOC, None),
    "svt": ("train.xml", SVT, "Open"),
    "coco": ("train.json", json.dumps(COCO, indent=1), None),
    "coco-text": ("cocotext.json", json.dumps(COCO_TEXT), "Open"),
    "labelme": ("a.json", json.dumps(LABELME, indent=1), "Open"),
}


@pytest.fixture
def make(tmp_path):
    """Write files below the test's folder, and return the first. None makes a photo."""

    def write(files):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                Image.new("RGB", (200, 100)).save(path)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / next(iter(files))

    return write


def words_in(path):
    return [word for photo in read_labels(path, need_photos=False) for word in photo.words]


@pytest.mark.parametrize("given", ["file", "folder", "zip", "windows"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_format_gives_the_same_word(make, tmp_path, sample, given):
    name, content, text = SAMPLES[sample]
    if given == "windows":
        content = "\ufeff\r\n" + content.replace("\n", "\r\n") + "\r\n\r\n"
    path = make({name: content, "a.jpg": None})
    if given == "zip":
        with zipfile.ZipFile(path := tmp_path / "labels.ZIP", "w") as archive:
            archive.writestr(f"set/{name}", content)
            archive.writestr(f"__MACOSX/set/._{name}", b"\x00\x05\xff")
    (photo,) = read_labels(tmp_path if given == "folder" else path)
    (word,) = photo.words
    assert photo.image.samefile(tmp_path / "a.jpg")
    assert (photo.size, word.text, word.ignore) == ((200, 100), text, False)
    np.testing.assert_allclose(word.polygon, BOX)


@pytest.mark.parametrize("sample", SAMPLES)
def test_damaged_files_load_or_give_an_error_that_names_them(make, sample):
    name, content, _ = SAMPLES[sample]
    make({"a.jpg": None})
    random = np.random.default_rng(0)
    junk = [b"", b"-", b"nan", b"1e999", b"null", b"[]", b"{}", b'"', b"\xff", b"\0", b"\n", b","]
    messages = []
    for _ in range(60):
        data, start = content.encode(), random.integers(len(content))
        damaged = data[:start] + junk[random.integers(12)] + data[start + random.integers(4) :]
        try:
            read_labels(make({name: damaged}))
        except LabelError as error:
            messages.append(str(error))
    assert messages
    assert all(name in message for message in messages)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("Label.txt", f"a.jpg\t[]\n\nb.jpg\t[{ITEM}", "line 3: malformed JSON"),
        ("Label.txt", 'a.jpg\t[{"transcription": ""}]', "line 1: 'points' is missing"),
        ("Label.txt", "a.jpg\t[]\nb.jpg []", "line 2: expected a photo's path, a tab"),
        ("Label.txt", "a.jpg\t[]\na.jpg\t[]", "line 2: .*labelled twice"),
        ("Label.txt", "a.jpg\t[]".encode("utf-16"), "line 1: this is not UTF-8"),
        ("gt_a.txt", "1,1,9,1,9,5,1,5,a\n1,1,9,1,9,5,1,b", "line 2: expected the x and y"),
        ("gt_a.txt", "1;1;9;1;9;5;1;5;a\n1,5;1;9;1;9;5;1;5;a", "line 2: expected the x and y"),
        ("gt_a.txt", '9, 1, 2, 5, "a"', "line 1: .*negative size"),
        ("gt_a.txt", "1,1,5,1,9,1,9,5,5,5,1,5,a\n" * 2, "more than four corners"),
        ("a.txt", "0 0.5 0.5 0.1 0.1\n0 50 50 10 10", "line 2: coordinates must be shares"),
        ("a.gt", "0 0 1 1 9 5", "line 1: expected index"),
        ("a.txt", "x: [[1 2 3]], y: [[1 2 3]]\nx: [[1 2\n3]], y: [[1]]", "line 2: 3 values of x"),
        ("a.xml", VOC.replace("<ymin>21</ymin>", ""), "object 1: 'ymin' is missing"),
        ("a.xml", VOC[:-5], "malformed XML.*line 4"),
        ("a.xml", VOC.replace("200", "400"), "400x100 pixels, but .* is 200x100"),
        ("c.json", json.dumps(COCO).replace('"id": 7', '"id": 8'), "image_id 7, but no image"),
        ("r.jsonl", '{"image": "a.jpg", "error": "cut short"}', "line 1: .*cut short"),
        ("gt_a.txt", '300, 20, 360, 40, "far"', "lies outside .*200x100"),
        ("notes.txt", "Remember the milk", "known format"),
        ("r.jsonl", "", "it is empty"),
        ("gt.zip", "PK", "not a zip"),
    ],
)
def test_faults_are_named_with_their_place(make, name, content, message):
    with pytest.raises(LabelError, match=f"{name}.*{message}"):
        read_labels(make({name: content, "a.jpg": None}))


def test_icdar_text_may_hold_digits_commas_and_quotes(make):
    rows = ["1,2,3,4,5,6,7,8,9", r'1, 2, 3, 4, "say \"a\\b\", then"', '1, 2, 3, 4, "###"']
    words = words_in(make({"gt_a.txt": "\n".join(rows)}))
    assert [word.text for word in words] == ["5,6,7,8,9", r'say "a\b", then', None]
    assert [word.ignore for word in words] == [False, False, True]


def test_icdar_rows_padded_by_a_spreadsheet_keep_their_meaning(make):
    rows = ["1;1;9;1;9;5;1;5;###;;", ";;;;;;;;;;", '1;1;9;1;9;5;1;5;"a;b";']
    words = words_in(make({"gt_a.txt": "\n".join(rows)}))
    assert [(word.text, word.ignore) for word in words] == [(None, True), ("a;b", False)]


def test_a_number_after_the_corners_is_a_score_only_in_results(make):
    row = "1,1,9,1,9,5,1,5,0.25"
    assert [(w.text, w.score) for w in words_in(make({"gt_a.txt": row}))] == [("0.25", 1)]
    assert [(w.text, w.score) for w in words_in(make({"res_a.txt": row}))] == [(None, 0.25)]


def test_mlt_gives_scripts(make):
    rows = "1,1,9,1,9,5,1,5,Bangla,ক,খ\n1,1,9,1,9,5,1,5,None,###"
    words = words_in(make({"tr_img_1.txt": rows}))
    assert [(w.script, w.text, w.ignore) for w in words] == [
        ("Bangla", "ক,খ", False),
        (None, None, True),
    ]


def test_td500_turns_clockwise_about_the_centre(make):
    (word,) = words_in(make({"a.gt": f"0 1 10 20 40 10 {math.pi / 2}"}))
    np.testing.assert_allclose(word.polygon, [[35, 5], [35, 45], [25, 45], [25, 5]])
    assert word.ignore


def test_totaltext_literals_and_dont_care(make):
    outline = "x: [[1 9 9]], y: [[-1 1 5]]"
    rows = [
        f"{outline}, ornt: [u'c'], transcriptions: [u\"caf\\xe9's, ]\"]",
        f"{outline}, ornt: [u'#'], transcriptions: [u'#']",
        f"{outline}, ornt: [u'h']",
        "x: [[4]], y: [[4]], ornt: [], transcriptions: []",
    ]
    words = words_in(make({"poly_gt_img1.txt": "\n".join(rows)}))
    assert [word.text for word in words] == ["café's, ]", None, None, None]
    assert [word.ignore for word in words] == [False, True, False, True]


@pytest.mark.parametrize(
    ("labels", "content", "photo", "given"),
    [
        ("signs/Label.txt", "signs/a.jpg\t[]", "signs/a.jpg", "signs"),
        ("renamed/Label.txt", "signs\\A.JPG\t[]", "renamed/a.jpg", "renamed"),
        ("labels/val/a.txt", SAMPLES["yolo"][1], "images/val/a.png", "labels/val"),
        ("Annotations/b.xml", VOC, "JPEGImages/b.jpg", "Annotations"),
        ("annotations/c.json", json.dumps(COCO), "images/val/a.jpg", "annotations/c.json"),
    ],
)
def test_photos_are_found_where_tools_keep_them(make, tmp_path, labels, content, photo, given):
    make({labels: content, photo: None, "images/train/a.png": None})
    (found,) = read_labels(tmp_path / given)
    assert found.image.samefile(tmp_path / photo)


def test_a_label_with_no_photo_is_an_error(make, tmp_path):
    labels = make({"set/Label.txt": "a.jpg\t[]\nb.jpg\t[]", "set/a.jpg": None, "set/b.png": None})
    with pytest.raises(LabelError, match=r"line 2: cannot find photo b\.jpg.*--images"):
        read_labels(labels)
    assert [photo.missing for photo in read_labels(labels, need_photos=False)] == [False, True]
    make({"other/x/a.jpg": None, "other/x/b.jpg": None})
    assert read_labels(labels, images=tmp_path / "other")[0].image == tmp_path / "other/x/a.jpg"


def test_a_name_that_fits_two_photos_is_an_error(make):
    with pytest.raises(LabelError, match=r"could be .*a\.jpg or .*a\.png"):
        read_labels(make({"gt_a.txt": "", "a.jpg": None, "a.png": None}))


def test_yolo_photos_without_a_file_have_no_text(make, tmp_path):
    make({"labels/a.txt": SAMPLES["yolo"][1], "labels/classes.txt": "text"})
    make({"images/a.jpg": None, "images/b.jpg": None})
    photos = read_labels(tmp_path / "labels")
    assert [(p.image.name, len(p.words)) for p in photos] == [("a.jpg", 1), ("b.jpg", 0)]


def test_a_folder_with_two_sets_is_not_merged(make, tmp_path):
    make({"train.json": json.dumps(COCO), "val.json": json.dumps(COCO)})
    with pytest.raises(LabelError, match=r"several sets.*train\.json.*val\.json"):
        read_labels(tmp_path)


def test_results_are_paired_by_the_end_of_their_path(make):
    labels = make({"Label.txt": "x/a.jpg\t[]\ny/a.jpg\t[]\ny/b.jpg\t[]"})
    results = make({"found.txt": f"/old/b.webp\t[]\n/old/y/a.jpg\t[{ITEM}]"})
    _, (found,) = read_with_results(labels, [results])
    assert [(len(p.words), p.detected) for p in found] == [(0, False), (1, True), (0, True)]
    with pytest.raises(LabelError, match=r"res_c\.txt: there are results but no labels for c"):
        read_with_results(labels, [make({"res_c.txt": "1,1,9,5"})])


def test_coco_and_yolo_results_take_what_they_lack_from_the_labels(make):
    labels = make({"truth.json": json.dumps(COCO)})
    coco = make({"r.json": '[{"image_id": 7, "bbox": [10, 20, 50, 20], "score": 0.5}]'})
    yolo = make({"a.txt": "0 0.175 0.3 0.25 0.2 0.5"})
    for (photo,) in read_with_results(labels, [coco, yolo])[1]:
        np.testing.assert_allclose(photo.words[0].polygon, BOX)
        assert photo.words[0].score == 0.5


@pytest.mark.parametrize(
    ("name", "photos", "words"),
    [
        ("icdar2013_train_gt.zip", 229, 849),
        ("icdar2013_test_gt.zip", 233, 1095),
        ("icdar2015_test_gt.zip", 500, 5230),
        ("svt_train.xml", 100, 257),
        ("td500_train_gt.zip", 300, 1068),
    ],
)
def test_published_labels_load(shared_data, name, photos, words):
    loaded = read_labels(shared_data / "labels" / name, need_photos=False)
    assert (len(loaded), sum(len(photo.words) for photo in loaded)) == (photos, words)
