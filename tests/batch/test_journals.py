from contextlib import closing

import pytest

from textloc.batch.journals import FileJournal, PartsJournal
from textloc.batch.records import json_lines
from textloc.errors import OutputError

SETTINGS = {"effort": "fast"}
PHOTOS = [
    [{"image": "ಕ.jpg"}],
    [{"image": "b.tif", "page": 0}, {"image": "b.tif", "page": 1}],
    [{"image": "c.tif", "page": 0}, {"image": "c.tif", "page": 1}],
    [{"image": "d.jpg", "error": "damaged"}],
]
RECORDS = [record for photo in PHOTOS for record in photo]


def fill(journal, photos=PHOTOS, resume=True, overwrite=False):
    with closing(journal):
        kept = list(journal.begin(resume=resume, overwrite=overwrite))
        for photo in photos:
            if photo[0] not in kept:
                journal.append(photo)
    return kept


def test_a_file_cut_at_any_byte_resumes_to_the_same_whole(tmp_path):
    path, whole = tmp_path / "results.jsonl", json_lines(RECORDS)
    fill(FileJournal(path, SETTINGS))
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        kept = fill(FileJournal(path, SETTINGS))
        assert path.read_bytes() == whole and kept == RECORDS[: len(kept)]
    assert kept == RECORDS


@pytest.mark.parametrize(
    ("settings", "damage", "message"),
    [
        ({"effort": "best"}, lambda path: None, "made with effort fast, not best"),
        (SETTINGS, lambda path: path.with_suffix(".jsonl.resume").unlink(), "missing or damaged"),
        (SETTINGS, lambda path: path.write_text('{"image": "a"}\n[1]\n'), "line 2 is not a result"),
    ],
)
def test_what_cannot_be_resumed_is_left_alone(tmp_path, settings, damage, message):
    fill(FileJournal(path := tmp_path / "results.jsonl", SETTINGS))
    damage(path)
    before = path.read_bytes()
    with pytest.raises(OutputError, match=message):
        fill(FileJournal(path, settings))
    assert path.read_bytes() == before


def test_two_runs_cannot_share_a_file(tmp_path):
    path = tmp_path / "results.jsonl"
    with closing(FileJournal(path, SETTINGS)), pytest.raises(OutputError, match="another run"):
        FileJournal(path, SETTINGS)
    assert not path.exists()


def test_parts_resume_and_overwrite(tmp_path, monkeypatch, rows):
    pytest.importorskip("pyarrow", reason="needs the 'ray' extra")
    monkeypatch.setattr(PartsJournal, "PART_BYTES", 30)
    uri = f"file://{tmp_path}/out"

    def stored():
        return [row for part in sorted(tmp_path.glob("out/*.jsonl")) for row in rows(part)]

    fill(PartsJournal(uri, SETTINGS), PHOTOS[:2])
    assert fill(PartsJournal(uri, SETTINGS)) == RECORDS[:3]
    assert stored() == RECORDS
    with pytest.raises(OutputError, match="exists"):
        fill(PartsJournal(uri, SETTINGS), resume=False)
    fill(PartsJournal(uri, {}), PHOTOS[:1], resume=False, overwrite=True)
    assert stored() == RECORDS[:1]
