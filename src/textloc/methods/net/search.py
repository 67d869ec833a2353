"""Looking at a photo at the scales that its text needs.

One scan covers the whole photo. Smaller views of it find words too large for that scan, or give a
second opinion on those found. The places where the scan suspects small text get a closer look, and
if need be a closer one still. So do the spots where print may be too fine for the scan to suspect.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from textloc.methods.net import maps
from textloc.methods.net.decoding import CORE_LOGIT
from textloc.methods.net.fine_print import FinePrint
from textloc.methods.net.looking import Look, take_look
from textloc.methods.net.pyramid import Pyramid, Window
from textloc.methods.net.runtime import Network
from textloc.methods.net.windows import around_small_text, around_words
from textloc.options import Effort


@dataclass(frozen=True)
class Plan:
    """How much looking an effort buys. Scales are relative to the photo's own pixels."""

    scan_pixels: int  # the scan's size ...
    least_scan_scale: float  # ... unless that would shrink the photo more than this
    most_scan_scale: float  # ... or enlarge it more than this
    step_out: float
    step_in: float
    close_enough: float  # no closer look is taken from this scale on
    hint_logit: float  # how sure of small text a closer look must be
    second_opinion: float  # words lower than this in the scan, in pixels, get a closer look too
    core_logit: float = CORE_LOGIT  # how sure of a core a candidate must be
    whole_from: float = 2.8  # less reduced from the scan, a view may show only the known words
    large_text: float = 0  # no whole view if the scan has words, and suspects none this tall


PLANS: dict[Effort, Plan] = {
    "fast": Plan(110_000, 0.14, 1.0, 3.0, 2.2, 0.55, 1.0, 14, large_text=70),
    "balanced": Plan(320_000, 0.26, 1.25, 1.8, 1.7, 1.15, 0.0, 30, large_text=90),
    "best": Plan(1_100_000, 0.5, 2.2, 1.35, 1.7, 1.2, 0.0, 14),
}
# Once a view's shorter side is under this, no word is too large for it. A word may fill a crop.
_SMALLEST_VIEW, _SMALLEST_VIEW_OF_A_CROP = 200, 80
_STEP_OVER_BUDGET = 2.4
_BLIND_TO_FINE_PRINT = 0.52  # a scan's scale
_FINE_PRINT_SHARE = 0.6  # of the scan's pixels: what may be spent on spots that hold no words
_COST_OF_A_LOOK = 30_000  # in pixels, however small it is
_SURE_SCORE = 0.7


def search(network: Network, pyramid: Pyramid, plan: Plan) -> Iterator[Look]:
    """Every look that `plan` takes at a photo; the scan comes first."""
    height, width = pyramid.height, pyramid.width
    whole, look = (0, 0, width, height), partial(take_look, network, pyramid, plan.core_logit)
    fine_print = FinePrint(pyramid.image)
    if closer := fine_print.scale(network, plan.least_scan_scale):
        plan = replace(plan, least_scan_scale=closer, hint_logit=plan.hint_logit - 2)
    usual = math.sqrt(plan.scan_pixels / (height * width))
    scale = min(max(usual, plan.least_scan_scale), plan.most_scan_scale)
    scan = look(whole, scale)
    yield scan

    taken, scales = [scan], list(_smaller_scales(pyramid, plan, scan, usual))
    # A huge letter of straight strokes may leave no trace in the scan.
    may_hide_words = not scan.candidates or scan.maps.greatest_height() >= plan.large_text
    for scale in reversed(scales):
        # Between the scan and a whole smaller view, no size of word is left unseen.
        between = scale > scales[-1] and scan.scale / scale < plan.whole_from
        if not (between or may_hide_words):
            continue
        if window := around_words(taken, scale, whole) if between else whole:
            taken.append(look(window, scale))
            yield taken[-1]

    waiting = [scan]
    if scan.scale < _BLIND_TO_FINE_PRINT:
        allowance = _FINE_PRINT_SHARE * scan.scale**2 * height * width
        waiting += _fine_print_looks(look, fine_print.spots(), allowance)
        yield from waiting[1:]
    while waiting:
        wider = waiting.pop()
        if wider.scale < plan.close_enough:
            low = plan.second_opinion if wider is scan else maps.SMALL_HEIGHT
            for window in around_small_text(wider, plan.hint_logit, low):
                waiting.append(look(window, wider.scale * plan.step_in))
                yield waiting[-1]


def _smaller_scales(pyramid: Pyramid, plan: Plan, scan: Look, usual: float) -> Iterator[float]:
    """The scales of the smaller views, the largest first."""
    scale, smallest = scan.scale, _SMALLEST_VIEW_OF_A_CROP if pyramid.surround else _SMALLEST_VIEW
    while scale * min(pyramid.height, pyramid.width) > smallest:
        # A large photo's scan is already over budget, so it gets fewer second opinions.
        scale /= max(plan.step_out, min(plan.step_out * scale / usual, _STEP_OVER_BUDGET))
        yield scale


def _fine_print_looks(
    look: Callable[[Window, float], Look], spots: Iterable[Window], allowance: float
) -> Iterator[Look]:
    """Full-size looks within an `allowance` of pixels, which only finding words renews."""
    for spot in spots:
        x0, y0, x1, y1 = spot
        if (cost := max((x1 - x0) * (y1 - y0), _COST_OF_A_LOOK)) <= allowance:
            yield (seen := look(spot, 1.0))
            words = sum(word.score > _SURE_SCORE for word in seen.candidates)
            allowance += words * _COST_OF_A_LOOK - cost
