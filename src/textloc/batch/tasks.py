"""The work on one photo. Every way of running a batch ends in `perform`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from textloc.batch import locations
from textloc.batch.pictures import page_place, save_picture
from textloc.batch.records import Record, failure
from textloc.errors import ImageError, TextlocError
from textloc.photos import origin

if TYPE_CHECKING:
    from textloc.detector import Detector


class Task(NamedTuple):
    """A photo: its name in the results, where it is, and where its pictures go."""

    name: str
    source: str
    draw: str | None = None
    explain: str | None = None
    overwrite: bool = False


def perform(task: Task, detector: Detector) -> list[Record]:
    """A record for each page, or one error record.

    What is no fault of the photo, such as a full disk, raises: a resumed batch must try it again.
    """
    try:
        return list(_pages(task, detector))
    except ImageError as error:
        message = str(error).removeprefix(f"{task.source}: ").removeprefix("the given bytes: ")
        return failure(task.name, message)
    except TextlocError:
        raise
    except OSError as error:
        return failure(task.name, f"cannot be read: {error}")
    except Exception as error:  # Whatever one photo sets off, such as MemoryError, the rest go on.
        return failure(task.name, f"detection failed ({type(error).__name__}: {error})")


def _pages(task: Task, detector: Detector) -> Iterator[Record]:
    # Imported here, so that a process that only hands out tasks stays small.
    from textloc.images import load_pages

    image = locations.read(task.source) if locations.is_uri(task.source) else task.source
    for page, pixels in load_pages(image):
        found = detector(pixels)
        for place, make in ((task.draw, found.draw), (task.explain, detector.explain)):
            if place is not None:
                picture = make(pixels)
                save_picture(
                    picture, page_place(place, page), task.source, overwrite=task.overwrite
                )
        yield origin(task.name, page) | found.to_dict()
