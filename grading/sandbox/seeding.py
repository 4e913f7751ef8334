"""Make code that sets no seed draw the same numbers in every run."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.random.bit_generator

SEEDERS: dict[str, Callable[[Any], None]] = {"random": random.seed, "numpy": np.random.seed}


def seed_everything(seed: int) -> None:
    for seeder in SEEDERS.values():
        seeder(seed)
    # `default_rng()` asks this for its entropy.
    vars(numpy.random.bit_generator)["randbits"] = random.Random(seed).getrandbits


def reseed(library: str, seed: int | None) -> None:
    SEEDERS[library](seed)
