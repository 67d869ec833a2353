"""Stops mypy's garbage collector, which takes about a sixth of its time.

It is a plugin only so that each of mypy's workers runs it.
"""

import gc

from mypy.plugin import Plugin


def plugin(version: str) -> type[Plugin]:
    gc.set_threshold(0)
    return Plugin
