import json
import subprocess
import sys

import numpy as np
import pytest

from textloc.errors import ModelError
from textloc.learning import StoredModel, read_model, write_model
from textloc.learning.fitting import fit_elm, fit_svm

FEATURES = np.random.default_rng(0).normal(size=(60, 5))
LABELS = FEATURES[:, 0] > 0


@pytest.fixture
def stored(tmp_path):
    classifiers = {
        "elm": fit_elm(FEATURES, LABELS, n_nodes=20, C=1.0),
        "svm": fit_svm(FEATURES, LABELS),
    }
    model = StoredModel("demo", classifiers, {"pad": np.arange(4)}, {"cut": 0.5}, {"photos": 3})
    write_model(tmp_path / "model.npz", model)
    return tmp_path / "model.npz", model


def rewrite(path, change):
    with np.load(path) as archive:
        entries = dict(archive)
    change(entries)
    np.savez(path, **entries)


def test_a_model_comes_back_as_written(stored):
    path, model = stored
    again = read_model(path, "demo")
    for name, classifier in model.classifiers.items():
        expected = classifier.decision(FEATURES)
        np.testing.assert_allclose(again.classifiers[name].decision(FEATURES), expected, atol=1e-5)
    assert again.arrays["pad"].tolist() == [0, 1, 2, 3]
    assert again.settings == {"cut": 0.5}
    assert again.provenance.keys() == {"photos", "textloc"}


def test_reading_does_not_import_scikit_learn(stored):
    script = (
        "import sys; from textloc.learning import read_model; read_model(sys.argv[1]);"
        "sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, stored[0]]).returncode == 0


def test_another_kind_of_model_is_refused(stored):
    with pytest.raises(ModelError, match=r"model\.npz: this model is for demo, not mser-elm"):
        read_model(stored[0], "mser-elm")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "not a textloc"),
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "damaged"),
        (lambda path: np.savez(path, x=[1]), "no header"),
        (lambda path: rewrite(path, lambda e: e.pop("classifiers/elm/weights")), "damaged"),
        (lambda path: rewrite(path, lambda e: e["classifiers/svm/mean"].fill(np.nan)), "damaged"),
        (lambda path: rewrite(path, lambda e: e.update(x=np.array([{}], object))), "damaged"),
        (
            lambda path: rewrite(path, lambda e: e.update(header=json.dumps({"format": 99}))),
            "version 99",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_cause(stored, damage, message):
    damage(stored[0])
    with pytest.raises(ModelError, match=rf"model\.npz: .*{message}"):
        read_model(stored[0])
