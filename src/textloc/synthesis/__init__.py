"""Synthetic scenes with exact labels, in 25 scripts."""

from textloc.synthesis.dataset import write_scenes
from textloc.synthesis.generator import Scene, SceneGenerator
from textloc.synthesis.relettering import Reletterer
from textloc.synthesis.repertoire import LAYOUTS
from textloc.synthesis.scripts import SCRIPTS

__all__ = ["LAYOUTS", "SCRIPTS", "Reletterer", "Scene", "SceneGenerator", "write_scenes"]
