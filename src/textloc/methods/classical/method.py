"""What the papers' methods have in common as a `Method`: their model files and their results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from textloc.detections import Word
from textloc.drawing import Stage, outline
from textloc.errors import ModelError
from textloc.images import Pixels
from textloc.learning import StoredModel, read_model
from textloc.methods import Method
from textloc.methods.classical.cascade import CLASSIFIERS, Cascade, Trace
from textloc.methods.classical.characters import Characters
from textloc.methods.classical.lines import choose_lines, sheared_corners
from textloc.methods.classical.regions import Regions
from textloc.methods.classical.sampling import Floats, Pyramid, fit_pixels, scale_between
from textloc.options import Options

# Goes up whenever a feature changes its meaning, since older models would then score nonsense.
FEATURES_VERSION = 1
REJECTED_COLOUR = (255, 60, 40)
CANDIDATE_COLOUR = (255, 210, 0)


def load_preset(options: Options, presets: Mapping[str, Callable[[StoredModel], Method]]) -> Method:
    """One of a method's `presets`, with the caller's model or the shipped one.

    A model file knows its preset, so one trained as the paper's runs as that unasked.
    """
    suffix = "-paper" if options.preset == "paper" else ""
    path = options.model or Path(__file__).parents[2] / "models" / f"{options.method}{suffix}.npz"
    model = read_model(path, options.method)
    if model.settings.get("features") != FEATURES_VERSION:
        raise ModelError(f"{path}: made for another version of textloc; train it again")
    if options.preset == "paper" and model.settings.get("preset") != "paper":
        raise ModelError(f"{path}: this model was trained for the default preset, not 'paper'")
    try:
        return presets[model.settings["preset"]](model)
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: the model file is damaged (bad or missing {error})") from error


def as_words(polygons: Floats, scores: Floats, working: Pixels, image: Pixels) -> list[Word]:
    """Quadrilaterals in the `working` copy of an image, as words in the image itself."""
    placed = (polygons * scale_between(working, image)).clip(0, image.shape[1::-1])
    return [Word(polygon, score) for polygon, score in zip(placed, scores, strict=True)]


def box_corners(boxes: np.ndarray) -> Floats:
    """The `(n, 4, 2)` corners of upright boxes."""
    return sheared_corners(boxes, np.zeros(len(boxes)))


def draw_verdicts(image: Pixels, polygons: Floats, accepted: np.ndarray) -> Pixels:
    """The image with the accepted outlines in green, over the others in red."""
    rejected = outline(image, list(polygons[~accepted]), REJECTED_COLOUR)
    return outline(rejected, list(polygons[accepted]))


def draw_regions(regions: Regions, shape: tuple[int, ...]) -> Pixels:
    """Each region in a colour of its own on black, the smaller over the larger."""
    canvas = np.zeros((*shape[:2], 3), np.uint8)
    colours = np.random.default_rng(0).integers(70, 256, (len(regions), 3))
    for index in np.argsort(-regions.areas):
        x0, y0, x1, y1 = regions.boxes[index]
        canvas[y0:y1, x0:x1][regions.masks[index]] = colours[index]
    return canvas


def working_image(image: Pixels) -> Pixels:
    """The photo at the size that the default presets look at."""
    return fit_pixels(image, most=600_000, least=300_000)


class CascadeMethod(ABC):
    """A default preset: a method's own candidates, then the shared `Cascade`."""

    def __init__(self, model: StoredModel) -> None:
        classifiers = {name: model.classifiers[name] for name in CLASSIFIERS}
        padding, threshold = (float(model.settings[key]) for key in ("padding", "threshold"))
        self.cascade = Cascade(classifiers, padding, threshold)

    @abstractmethod
    def candidates(self, working: Pixels, pyramid: Pyramid) -> Characters:
        """The regions that may be characters."""

    @abstractmethod
    def candidate_stages(self, working: Pixels) -> list[Stage]:
        """Pictures of how the candidates are found."""

    def trace(self, working: Pixels) -> Trace:
        """Every step's result on a `working_image`."""
        pyramid = Pyramid(working)
        return self.cascade.run(self.candidates(working, pyramid), pyramid)

    def find_words(self, image: Pixels) -> list[Word]:
        working = working_image(image)
        trace = self.trace(working)
        return as_words(trace.polygons, trace.scores, working, image)

    def explain(self, image: Pixels) -> list[Stage]:
        working = working_image(image)
        candidates, letters, lines, scores, _, _ = self.trace(working)
        chosen = choose_lines(lines, scores, threshold=self.cascade.threshold)
        weak = outline(working, list(box_corners(letters.boxes)), CANDIDATE_COLOUR)
        strong = box_corners(letters.boxes[letters.scores > 0.5])
        return [
            *self.candidate_stages(working),
            Stage(
                f"{len(candidates)} candidates, nested repeats pruned",
                outline(working, list(box_corners(candidates.boxes)), CANDIDATE_COLOUR),
            ),
            Stage("Characters: strong (green), weak (yellow)", outline(weak, list(strong))),
            Stage(
                "Linked lines: chosen (green), refused (red)",
                draw_verdicts(working, lines.polygons, np.isin(np.arange(len(lines)), chosen)),
            ),
        ]
