"""The codecs of NumPy's random generators."""

from typing import Any

import numpy as np

from grading.sandbox.wire.codecs import Codec

TWISTER_WORDS = 624


def _generator(state: dict[str, Any]) -> np.random.Generator:
    generator = np.random.default_rng(0)
    generator.bit_generator.state = state
    return generator


def _random_state(state: Any) -> np.random.RandomState:
    if state[2] not in range(TWISTER_WORDS + 1):  # NumPy would read memory there unchecked
        raise ValueError("not the state of a generator")
    generator = np.random.RandomState(0)
    generator.set_state(tuple(state))
    return generator


GENERATORS = {
    "numpy.Generator": Codec(
        lambda generator: [generator.bit_generator.state],
        _generator,
        lambda target, fresh: setattr(target.bit_generator, "state", fresh.bit_generator.state),
    ),
    "numpy.RandomState": Codec(
        lambda generator: [generator.get_state()],
        _random_state,
        lambda target, fresh: target.set_state(fresh.get_state()),
    ),
}
