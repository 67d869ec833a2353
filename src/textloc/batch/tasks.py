"""The work on one photo. Every way of running a batch ends in `perform`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from textloc.batch.pictures import page_path, save_picture
from textloc.errors import ImageError, OutputError
from textloc.images import load_pages

if TYPE_CHECKING:
    from textloc.detector import Detector

# One line of JSON Lines: a page's results, or a photo's error.
Record = dict[str, Any]


class Task(NamedTuple):
    """A photo: its name in the results, where it is, and where its pictures go."""

    name: str
    source: str
    draw: str | None = None
    explain: str | None = None
    overwrite: bool = False


def perform(task: Task, detector: Detector) -> list[Record]:
    """A record for each page, or one error record. A picture that cannot be saved raises."""
    try:
        return list(_pages(task, detector))
    except OutputError:
        raise
    except ImageError as error:
        return failure(task, str(error).removeprefix(f"{task.source}: "))
    except Exception as error:  # Whatever one photo sets off, such as MemoryError, the rest go on.
        return failure(task, f"detection failed ({type(error).__name__}: {error})")


def failure(task: Task, cause: str) -> list[Record]:
    """The records of a photo that has no results."""
    return [{"image": task.name, "error": f"{task.name}: {cause}"}]


def _pages(task: Task, detector: Detector) -> Iterator[Record]:
    for page, pixels in load_pages(task.source):
        found = detector(pixels)
        for place, make in ((task.draw, found.draw), (task.explain, detector.explain)):
            if place is not None:
                place = page_path(place, task.source, page)
                save_picture(make(pixels), place, task.source, overwrite=task.overwrite)
        yield {"image": task.name, **({} if page is None else {"page": page}), **found.to_dict()}
