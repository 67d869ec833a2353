"""What decides a batch's results, in a form that two runs or two machines can compare."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from textloc.errors import ModelError
from textloc.options import Options

Settings = dict[str, Any]

_SHIPPED_MODELS = Path(__file__).parents[1] / "models"


def fingerprint(options: Options) -> Settings:
    """The options that change results. A model counts by its content, wherever it is kept."""
    files = sorted(_SHIPPED_MODELS.glob(f"{options.method}*"))
    models = [path for path in files if path.suffix in (".onnx", ".npz")]
    if options.model:  # A network of one's own still has shipped helpers.
        models = [*(path for path in models if path.stem.startswith("net-")), options.model]
    digest = hashlib.sha256()
    for model in models:
        try:
            digest.update(model.read_bytes())
        except OSError as error:
            raise ModelError(f"{model}: {error.strerror}") from error
    named = ("method", "effort", "preset", "min_score", "device")
    return {name: getattr(options, name) for name in named} | {
        "model": digest.hexdigest()[:16],
        "textloc": version("textloc"),
    }


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Such as "effort fast, not best"; nothing where the two agree."""
    changed = (name for name in now if before.get(name) != now[name])
    return "; ".join(f"{name} {before.get(name)}, not {now[name]}" for name in changed)
