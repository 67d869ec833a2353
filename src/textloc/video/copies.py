"""Finding photos and videos together, and naming the redacted copy of each."""

from collections.abc import Sequence
from pathlib import Path

from textloc.errors import OutputError
from textloc.extraction.redacting import redacted_suffix
from textloc.files import StrPath, refuse_existing, refuse_to_overwrite
from textloc.photos import IMAGE_SUFFIXES, VIDEO_SUFFIXES, find_photos, output_paths
from textloc.video.writing import writable_suffix


def is_video(path: Path) -> bool:
    """Whether its suffix is a video's."""
    return path.suffix.lower() in VIDEO_SUFFIXES


def plan_copies(
    paths: Sequence[StrPath], output: Path, *, overwrite: bool = False
) -> dict[Path, Path]:
    """Each file that `paths` name, and where its copy goes: at `output`, or in that folder."""
    sources = find_photos(paths, skip=[output], videos=True)
    if output.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES and not output.is_dir():
        if len(sources) > 1:
            raise OutputError(f"{output}: {len(sources)} files need a folder, not one file name")
        copies = {sources[0]: output}
    else:
        stems = output_paths(sources, output, "")
        copies = {source: _named(source, stem) for source, stem in stems.items()}
    refuse_to_overwrite(copies.values(), sources)
    if not overwrite:
        refuse_existing(copies.values())
    if len(set(copies.values())) < len(copies):
        raise OutputError(f"{output}: two of the copies would have the same name; rename an input")
    return copies


def _named(source: Path, stem: Path) -> Path:
    suffix = writable_suffix(source) if is_video(source) else redacted_suffix(source)
    kept_its_suffix = stem.name == source.name and suffix == source.suffix
    return stem if kept_its_suffix else stem.with_name(stem.name + suffix)
