"""Settings for a Ray that keeps to this machine."""

import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

# Only names and records pass through Ray's store; by default it takes a third of the memory.
OBJECT_STORE_BYTES = 100 * 2**20


def private_environment(home: Path) -> dict[str, str]:
    """Variables under which Ray stays on loopback, admits no one else, and calls no other host.

    Even with usage reports off, Ray's head asks cloud metadata services where it runs, unless its
    home folder holds a cluster file. So it gets the empty folder `home`, with such a file.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Ray's switch for loopback, on any system.
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # `ray start` would report that reports are off.
    }


@contextmanager
def private_cluster(cores: int) -> Iterator[dict[str, Any]]:
    """Set those variables for the block, and yield the arguments for `ray.init`."""
    # Workers get the real home back, since it holds the credentials for object stores.
    real_home = {"HOME": str(Path.home())}
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, private_environment(Path(home))),
    ):
        yield {
            "num_cpus": cores,
            "include_dashboard": False,
            "object_store_memory": OBJECT_STORE_BYTES,
            "runtime_env": {"env_vars": real_home},
        }
