"""Synthetic scenes with exact labels, in 25 scripts."""

from textloc.synthesis.dataset import write_scenes
from textloc.synthesis.generator import Scene, SceneGenerator
from textloc.synthesis.repertoire import LAYOUTS
from textloc.synthesis.scripts import SCRIPTS

__all__ = ["LAYOUTS", "SCRIPTS", "Scene", "SceneGenerator", "write_scenes"]
