"""Small helpers for seeded choices. `random.Random` draws single numbers faster than NumPy."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random

from textloc.errors import OptionError

Choice = Iterable[str] | Mapping[str, float]  # names, or weights by name


def stream(*key: object) -> Random:
    """A random stream that depends on `key` alone, in any process."""
    return Random("/".join(map(str, key)))


def log_uniform(rng: Random, low: float, high: float) -> float:
    """A number whose logarithm is uniform: each doubling is as likely as the next."""
    return low * math.exp(rng.random() * math.log(high / low))


def weighted[Item](rng: Random, weights: Mapping[Item, float]) -> Item:
    """One of the keys, as often as its weight says."""
    return rng.choices(list(weights), list(weights.values()))[0]


def checked_weights(choice: Choice, known: Collection[str], noun: str) -> dict[str, float]:
    """A user's choice, as weights in the order of the `known` names. Plain names share equally."""
    if not isinstance(choice, Mapping):
        choice = dict.fromkeys([choice] if isinstance(choice, str) else choice, 1.0)
    weights = {name.lower(): weight for name, weight in choice.items()}
    for name, weight in weights.items():
        if name not in known:
            raise OptionError(f"unknown {noun} '{name}'; choose from {', '.join(known)}")
        if not 0 <= weight < math.inf:
            raise OptionError(f"the weight of {name} must be 0 or more, not {weight}")
    if not any(weights.values()):
        raise OptionError(f"at least one {noun} must have a weight above 0")
    return {name: weights[name] for name in known if weights.get(name)}


def ranked[Item](rng: Random, items: Sequence[Item]) -> Item:
    """One of `items`, which are listed from the commonest to the rarest."""
    return items[int(len(items) * rng.random() ** 2.2)]
