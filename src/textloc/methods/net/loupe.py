"""A second opinion on each doubtful word, from a network that sees only level strips of text.

The first network must cope with any size and angle, and spends most of its effort on background.
The loupe is a copy of it trained on its doubts alone, so it tells better what is text, and where
one word ends and the next begins. Its candidates join the others, and a second check scores all.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Points, best_quad, bounding_box, text_height
from textloc.learning import Classifier, read_model
from textloc.methods.net.decoding import FAINT_CORE_LOGIT, Candidate, Floats, decode
from textloc.methods.net.maps import CORE_STRIDE
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.rivalry import Field, Sighting
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.selection import distinct
from textloc.methods.net.strips import HEIGHT, WORD_HEIGHT, Strip
from textloc.options import Device

SHIPPED_LOUPE = SHIPPED_NETWORK.with_name("net-loupe.onnx")
SHIPPED_LOUPE_CHECK = SHIPPED_NETWORK.with_name("net-loupe-check.npz")
LOUPE_CHECK_KIND = "the loupe's check"
_LEAST_SCORE, _BEYOND_DOUBT = 0.1, 0.96
_MOST_STRIPS, _WIDEST_STRIP = 48, 768
_MOST_BEND = 1.5  # a curved word's box, in its own heights; a rival's height likewise
_LEAST_OVERLAP = 0.3  # along the strip, of the shorter of a word and the loupe's candidate


class Review(NamedTuple):
    """The first candidates and then the loupe's, with a row of `evidence` for each one `seen`."""

    field: Field
    seen: NDArray[np.bool_]
    evidence: Floats


class Loupe(NamedTuple):
    """The second network, and the check that gives a score to each row of a `Review`."""

    network: Network
    check: Classifier

    @classmethod
    def shipped(cls, threads: int = 1, device: Device = "cpu") -> Loupe:
        check = read_model(SHIPPED_LOUPE_CHECK, LOUPE_CHECK_KIND).classifiers["check"]
        return cls(Network(SHIPPED_LOUPE, threads=threads, device=device), check)

    def reconsider(self, pyramid: Pyramid, field: Field, scores: Floats) -> tuple[Field, Floats]:
        """The field with the loupe's candidates added, and new scores for all that it saw."""
        if (second := review(self.network, pyramid, field, scores, _BEYOND_DOUBT)) is None:
            return field, scores
        scores = np.pad(scores, (0, len(second.seen) - len(scores)))
        scores[second.seen] = self.check.probability(second.evidence)
        return second.field, scores


class _Subject(NamedTuple):
    number: int  # in the field
    quad: Points
    strip: Strip


def review(
    loupe: Network, pyramid: Pyramid, field: Field, scores: Floats, sure: float = 1.0
) -> Review | None:
    """Look again at the words that `scores` leave in most doubt, if any score less than `sure`."""
    if not (subjects := list(islice(_subjects(field, scores, sure), _MOST_STRIPS))):
        return None
    widths = [subject.strip.width for subject in subjects]
    edges = [0, *accumulate(widths)]
    pictures = [
        pyramid.warped(subject.strip.matrix(width), (width, HEIGHT))
        for subject, width in zip(subjects, widths, strict=True)
    ]
    found = loupe(np.hstack(pictures))
    # No core may span two strips.
    found.core[:, [edge // CORE_STRIDE for edge in edges[1:-1]]] = FAINT_CORE_LOGIT
    candidates: list[list[Candidate]] = [[] for _ in subjects]
    for one in decode(found, FAINT_CORE_LOGIT):
        x0, _, x1, _ = bounding_box(one.polygon)
        candidates[bisect(edges[1:-1], (x0 + x1) / 2)].append(one)

    middle, reach = HEIGHT // 2 // CORE_STRIDE, WORD_HEIGHT // 4 // CORE_STRIDE
    midline = found.core[middle - reach : middle + reach].max(axis=0)
    sightings, profiles = [], []
    for subject, left, own in zip(subjects, edges, candidates, strict=False):
        span = subject.strip.places(subject.quad) + left + subject.strip.width / 2
        sightings.append(_sighting(subject, left, span.min(), span.max(), own))
        profiles.append(_profile(midline, span.min(), span.max()))
    joined = Field([*field.sightings, *sightings])
    return _with_evidence(joined, scores, [subject.number for subject in subjects], profiles)


def _subjects(field: Field, scores: Floats, sure: float) -> Iterator[_Subject]:
    """The nearly straight words in doubt, the worst first, each on a strip with its rivals."""
    rivals, outlines = field.others(field.rivals), distinct(field, scores, _LEAST_SCORE)
    doubtful = [index for index in outlines if scores[index] < sure]
    for index in sorted(doubtful, key=lambda index: abs(scores[index] - 0.5)):
        outline, tallest = outlines[index], _MOST_BEND * field.heights[index]
        quad = best_quad(outline)
        if len(outline) > 4 and text_height(quad) > _MOST_BEND * text_height(outline):
            continue
        near = [field.candidates[i].polygon for i in rivals[index] if field.heights[i] < tallest]
        strip = Strip.along(quad).reaching(np.vstack([quad, *near]))
        if strip.width <= _WIDEST_STRIP:
            yield _Subject(index, quad, strip)


def _sighting(
    subject: _Subject, left: int, start: float, end: float, candidates: Sequence[Candidate]
) -> Sighting:
    """The whole words that a strip shows between `start` and `end`, in the photo's pixels."""
    strip, kept = subject.strip, []
    for one in candidates:
        x0, y0, x1, y1 = bounding_box(one.polygon)
        whole = left + 1 < x0 and x1 < left + strip.width - 1
        on_line = abs(y0 + y1 - HEIGHT) < WORD_HEIGHT
        overlap = (min(x1, end) - max(x0, start)) / max(min(x1 - x0, end - start), 1)
        if whole and on_line and overlap > _LEAST_OVERLAP:
            kept.append(one._replace(polygon=strip.in_photo(one.polygon - (left, 0))))
    return bounding_box(subject.quad), 1 / abs(strip.step), kept


def _profile(midline: NDArray[np.float32], start: float, end: float) -> Floats:
    """How much core the loupe sees along a word, leaving out the ends, where there is none."""
    inset = min(WORD_HEIGHT / 4, (end - start) / 2)
    logits = midline[int(start + inset) // CORE_STRIDE : int(end - inset) // CORE_STRIDE + 1]
    share = np.mean(1 / (1 + np.exp(-logits)))
    return np.array([logits.mean(), logits.max(), logits.min(), share], np.float64)


def _with_evidence(
    field: Field, scores: Floats, subjects: Sequence[int], profiles: Sequence[Floats]
) -> Review:
    count, first, second = len(field.candidates), field.first, field.second
    is_new = np.arange(count) >= len(scores)
    earlier = np.pad(scores, (0, count - len(scores)))
    strength = np.array([one.score - 0.4 for one in field.candidates]) * is_new

    # Each candidate takes the profile of the subject that it is most like.
    profile, likeness = np.zeros((count, len(profiles[0]))), np.zeros(count)
    profile[subjects], likeness[subjects] = profiles, 1
    pairs = np.flatnonzero(field.rivals & (likeness[second] == 1) & (likeness[first] == 0))
    pairs = pairs[np.argsort(field.iou[pairs])]
    profile[first[pairs]], likeness[first[pairs]] = profile[second[pairs]], field.iou[pairs]

    evidence = np.column_stack(
        [
            field.evidence,
            is_new,
            np.maximum(earlier, field.most(field.allies * earlier[second])),
            np.maximum(strength, field.most(field.allies * strength[second])),
            np.maximum(is_new, field.most(field.iou * is_new[second])),
            *(field.most(side * strength[second]) for side in (field.pieces, field.wholes)),
            field.total(field.pieces * field.common * strength[second]) / field.areas,
            profile,
            likeness,
        ]
    )
    seen = is_new | (likeness > 0)
    return Review(field, seen, evidence[seen])
