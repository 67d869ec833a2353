"""A taught model: the network proposes, weak candidates too, and an ELM decides.

Its file holds the network and its check as well, so new shipped weights leave it as it was. The
features of `decoding`, `rivalry` and `appearance` are part of that file's format.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textloc.detections import Word
from textloc.errors import ModelError
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.learning import Classifier, StoredModel, read_model, write_model
from textloc.methods.net.appearance import GROUPS, Floats, describe
from textloc.methods.net.method import NetMethod, as_words
from textloc.methods.net.runtime import Network
from textloc.options import Options

WEAKEST_CANDIDATE = 0.03
_KIND = "net"


@dataclass(frozen=True)
class Judge:
    """Gives each candidate's chance of being wanted, from the named groups of its features."""

    classifier: Classifier
    groups: Sequence[str]
    min_score: float

    def __call__(self, features: Mapping[str, Floats]) -> NDArray[np.floating]:
        return self.classifier.probability(np.hstack([features[name] for name in self.groups]))


class TaughtMethod(NetMethod):
    """The network, with its scores replaced by a judge's."""

    def __init__(self, network: Network, check: Classifier, judge: Judge, options: Options) -> None:
        least = judge.min_score if options.min_score is None else options.min_score
        super().__init__(network, options.effort, least, check)
        self._judge = judge

    def find_words(self, image: Pixels) -> list[Word]:
        if not (proposed := self.candidates(image, WEAKEST_CANDIDATE)):
            return []
        scores = self._judge(describe(image, proposed)).tolist()
        judged = (c._replace(score=score) for c, score in zip(proposed, scores, strict=True))
        return as_words((word for word in judged if word.score >= self.min_score), image)


def save_taught(
    path: StrPath, network: bytes, check: Classifier, judge: Judge, provenance: Mapping[str, Any]
) -> None:
    """Write a judge together with the ONNX network and check whose candidates it was fitted on."""
    settings = {"groups": list(judge.groups), "min_score": judge.min_score}
    arrays = {"network": np.frombuffer(network, np.uint8)}
    classifiers = {"check": check, "judge": judge.classifier}
    write_model(path, StoredModel(_KIND, classifiers, arrays, settings, provenance))


def load_taught(path: Path, options: Options) -> TaughtMethod:
    """The method that `save_taught` wrote."""
    stored = read_model(path, _KIND)
    try:
        content, settings = stored.arrays["network"].tobytes(), stored.settings
        check, classifier = stored.classifiers["check"], stored.classifiers["judge"]
        judge = Judge(classifier, settings["groups"], float(settings["min_score"]))
        if not judge.groups or not set(judge.groups) <= set(GROUPS):
            raise ValueError(f"unknown features {judge.groups}")
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: the model file is damaged ({error!r})") from error
    network = Network(content, threads=options.threads, device=options.device, name=str(path))
    return TaughtMethod(network, check, judge, options)
