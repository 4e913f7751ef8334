"""The codecs of NumPy's and pandas' types. pandas is imported only when one of its values comes."""

from importlib import import_module
from typing import Any

import numpy as np

from grading.sandbox.wire.codecs import Codec, initialise_again


def _pandas() -> Any:
    return import_module("pandas")


def _array_parts(array: Any) -> tuple[Any, ...]:
    array = np.asarray(array)
    if array.dtype.kind in "OT":
        return "O", array.shape, array.ravel().tolist()
    return array.dtype.descr if array.dtype.names else array.dtype.str, array.shape, array.tobytes()


def _array(dtype: Any, shape: tuple[int, ...], data: Any) -> np.ndarray:
    if dtype == "O":
        return np.fromiter(data, object, len(data)).reshape(shape)
    return np.frombuffer(data, dtype).reshape(shape).copy()  # it refuses to make objects of bytes


def _refill_array(target: np.ndarray, fresh: np.ndarray) -> None:
    if target.flags.writeable and target.shape == fresh.shape:
        target[...] = fresh


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _kept(values: Any) -> dict[str, Any]:
    """Arguments with which pandas takes these values as they are, and infers no other type."""
    return {"data": values, "dtype": values.dtype, "copy": False}


def _frame_parts(frame: Any) -> tuple[Any, ...]:
    return frame.index, frame.columns, *(_values(column) for _, column in frame.items())


def _frame(index: Any, names: Any, *columns: Any) -> Any:
    pandas = _pandas()
    kept = (pandas.Series(**_kept(c), index=index) if c.dtype == object else c for c in columns)
    frame = pandas.DataFrame(dict(enumerate(kept)), index=index, copy=False)
    frame.columns = names
    return frame


def _index(values: Any, name: Any, frequency: str | None) -> Any:
    index = _pandas().Index(**_kept(values), name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


TABLES = {
    "numpy.ndarray": Codec(_array_parts, _array, _refill_array),
    "numpy.matrix": Codec(lambda matrix: [matrix.A], np.asmatrix, _refill_array),
    "numpy.MaskedArray": Codec(lambda a: (a.data, a.mask), np.ma.MaskedArray, _refill_array),
    "numpy.generic": Codec(
        lambda value: (value.dtype.str, value.tobytes()),
        lambda dtype, data: np.frombuffer(data, dtype)[0],
    ),
    "numpy.dtype": Codec(lambda dtype: [dtype.str], np.dtype),
    "pandas.DataFrame": Codec(_frame_parts, _frame, initialise_again),
    "pandas.Series": Codec(
        lambda series: (_values(series), series.index, series.name),
        lambda values, index, name: _pandas().Series(**_kept(values), index=index, name=name),
        initialise_again,
    ),
    "pandas.Index": Codec(
        lambda index: (_values(index), index.name, getattr(index, "freqstr", None)), _index
    ),
    "pandas.RangeIndex": Codec(
        lambda index: (index.start, index.stop, index.step, index.name),
        lambda start, stop, step, name: _pandas().RangeIndex(start, stop, step, name=name),
    ),
    "pandas.MultiIndex": Codec(
        lambda index: (list(index.levels), list(index.codes), list(index.names)),
        lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    ),
    "pandas.Categorical": Codec(
        lambda values: (values.codes, values.categories, values.ordered),
        lambda *parts: _pandas().Categorical.from_codes(*parts),
    ),
    "pandas.ExtensionArray": Codec(
        lambda values: (values.tolist(), str(values.dtype)),
        lambda values, dtype: _pandas().array(values, dtype=str(dtype)),
    ),
    "pandas.ExtensionDtype": Codec(
        lambda d: [str(d)], lambda name: _pandas().array([], name).dtype
    ),
    "pandas.CategoricalDtype": Codec(
        lambda dtype: (dtype.categories, dtype.ordered),
        lambda *parts: _pandas().CategoricalDtype(*parts),
    ),
    "pandas.Timestamp": Codec(lambda time: [time.isoformat()], lambda t: _pandas().Timestamp(t)),
    "pandas.Timedelta": Codec(lambda span: [span.to_numpy()], lambda t: _pandas().Timedelta(t)),
    "pandas.Period": Codec(lambda p: (str(p), p.freqstr), lambda *parts: _pandas().Period(*parts)),
    "pandas.Interval": Codec(
        lambda interval: (interval.left, interval.right, interval.closed),
        lambda *parts: _pandas().Interval(*parts),
    ),
    "pandas.NAType": Codec(lambda _: (), lambda: _pandas().NA),
    "pandas.NaTType": Codec(lambda _: (), lambda: _pandas().NaT),
}
