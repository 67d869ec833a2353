"""Small helpers for seeded choices. `random.Random` draws single numbers faster than NumPy."""

import math
from collections.abc import Mapping, Sequence
from random import Random


def stream(*key: object) -> Random:
    """A random stream that depends on `key` alone, in any process."""
    return Random("/".join(map(str, key)))


def log_uniform(rng: Random, low: float, high: float) -> float:
    """A number whose logarithm is uniform: each doubling is as likely as the next."""
    return low * math.exp(rng.random() * math.log(high / low))


def weighted[Item](rng: Random, weights: Mapping[Item, float]) -> Item:
    """One of the keys, as often as its weight says."""
    return rng.choices(list(weights), list(weights.values()))[0]


def ranked[Item](rng: Random, items: Sequence[Item]) -> Item:
    """One of `items`, which are listed from the commonest to the rarest."""
    return items[int(len(items) * rng.random() ** 2.2)]
