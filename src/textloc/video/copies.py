"""Finding photos and videos together, and naming the redacted copy of each."""

from collections.abc import Sequence
from pathlib import Path

from textloc.errors import ImageError, OutputError
from textloc.extraction.redacting import redacted_suffix
from textloc.files import StrPath, refuse_existing, refuse_to_overwrite
from textloc.photos import IMAGE_SUFFIXES, output_paths
from textloc.video.writing import writable_suffix

VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg"),
        *("ts", "mts", "m2ts", "flv", "wmv", "ogv", "3gp", "mxf"),
    )
)

_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES


def is_video(path: Path) -> bool:
    """Whether its suffix is a video's."""
    return path.suffix.lower() in VIDEO_SUFFIXES


def plan_copies(
    paths: Sequence[StrPath], output: Path, *, overwrite: bool = False
) -> dict[Path, Path]:
    """Each file that `paths` name, and where its copy goes: at `output`, or in that folder."""
    sources = list(dict.fromkeys(file for path in paths for file in _files(Path(path), output)))
    if output.suffix.lower() in _SUFFIXES and not output.is_dir():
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


def _files(path: Path, output: Path) -> list[Path]:
    """A file, or a folder's photos and videos: not the hidden ones, nor earlier copies."""
    if not path.is_dir():
        return [path]
    inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
    copies = output.resolve()
    files = [
        path / name
        for name in inside
        if name.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in name.parts)
        and copies not in [(path / folder).resolve() for folder in name.parents[:-1]]
    ]
    if not files:
        raise ImageError(f"{path}: no images or videos in this folder")
    return files


def _named(source: Path, stem: Path) -> Path:
    suffix = writable_suffix(source) if is_video(source) else redacted_suffix(source)
    kept_its_suffix = stem.name == source.name and suffix == source.suffix
    return stem if kept_its_suffix else stem.with_name(stem.name + suffix)
