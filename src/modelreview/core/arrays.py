"""Short names for array types, and ways through very many rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

STRETCH = 2**18


def stretches(rows: int) -> list[slice]:
    """Work on millions of rows goes faster, and in far less memory, a cacheful at a time."""
    return [slice(start, start + STRETCH) for start in range(0, max(rows, 1), STRETCH)]


def gathered(values: Array, index: Array | slice) -> Array:
    """`values[index]`, a third faster where they do not fit the processor's cache."""
    if isinstance(index, slice) or len(index) <= STRETCH or index.dtype == bool or not values.flags.c_contiguous:
        return values[index]
    found = np.empty((len(index), *values.shape[1:]), values.dtype)
    for some in stretches(len(index)):
        values.take(index[some], axis=0, out=found[some])
    return found


def sampled(rows: Ints, most: int, seed: int) -> Ints:
    """All of the rows, or a seeded sample in their order. Every n-th row could fall in step with a file's pattern."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng([seed, 6]).choice(rows, most, replace=False))
