"""The settings of one run of the network's training."""

from dataclasses import dataclass
from pathlib import Path

from textloc.errors import OptionError
from textloc.options import Device


@dataclass(frozen=True)
class Recipe:
    """
    Args:
        start: `"shipped"`, `"imagenet"`, or a network that `train` wrote.
        minutes: the time spent on training steps.
        rate: the peak learning rate; the default suits fine-tuning.
        synthetic: the share of crops that are cut from generated scenes.
        doubts: the share of the other crops that are cut where the starting network is in doubt.
        threads: by default, torch's choice.
        slim: prune the starting network, and learn its maps in place of the labels.
    """

    start: str = "shipped"
    minutes: float = 10.0
    rate: float = 3e-4
    synthetic: float = 0.0
    doubts: float = 0.0
    seed: int = 0
    threads: int | None = None
    device: Device = "cpu"
    slim: bool = False

    def __post_init__(self) -> None:
        if not (self.minutes > 0 and self.rate > 0):
            raise OptionError(f"minutes and rate must be above 0, not {self.minutes}, {self.rate}")
        for name, share in ("synthetic", self.synthetic), ("doubts", self.doubts):
            if not 0 <= share <= 1:
                raise OptionError(f"the {name} share must be from 0 to 1, not {share}")
        if (self.doubts or self.slim) and self.start == "imagenet":
            raise OptionError(
                "doubts and slimming need a trained network to start from, not 'imagenet'"
            )

    @property
    def start_file(self) -> Path:
        """The network to start from, unless that is ImageNet's."""
        from textloc.methods.net.runtime import SHIPPED_NETWORK  # Keeps `--help` quick.

        return SHIPPED_NETWORK if self.start == "shipped" else Path(self.start)
