"""The codecs of random generators, sparse matrices, text buffers, patterns and records."""

import io
import re
from importlib import import_module
from typing import Any

import numpy as np

from grading.sandbox.wire.codecs import Codec, attributes, initialise_again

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


def _sparse_parts(matrix: Any) -> tuple[Any, ...]:
    entries = matrix.tocoo()
    is_matrix = import_module("scipy.sparse").isspmatrix(matrix)
    return matrix.format, is_matrix, entries.data, entries.coords, entries.shape


def _sparse(layout: str, is_matrix: bool, data: Any, places: Any, shape: tuple[int, ...]) -> Any:
    """Only when built from coordinates does SciPy check that they lie inside the matrix."""
    sparse = import_module("scipy.sparse")
    entries = (sparse.coo_matrix if is_matrix else sparse.coo_array)((data, places), shape)
    return entries.asformat(layout)


def _buffer(text: str, position: int) -> io.StringIO:
    buffer = io.StringIO(text)
    buffer.seek(position)
    return buffer


def _refill_buffer(target: Any, fresh: io.StringIO) -> None:
    target.__init__(fresh.getvalue())
    target.seek(fresh.tell())


def _record(module: str, name: str) -> Codec:
    """A dictionary whose keys are attributes too."""
    return Codec(lambda d: [dict(d)], lambda items: getattr(import_module(module), name)(**items))


OTHERS = {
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
    "scipy._spbase": Codec(_sparse_parts, _sparse, initialise_again),
    "_io.StringIO": Codec(lambda text: (text.getvalue(), text.tell()), _buffer, _refill_buffer),
    "re.Pattern": attributes(re.compile, "pattern", "flags"),
    "scipy.OptimizeResult": _record("scipy.optimize", "OptimizeResult"),
    "sklearn.Bunch": _record("sklearn.utils", "Bunch"),
}
