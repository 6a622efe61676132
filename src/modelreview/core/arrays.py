"""Short names for array types, and a sample of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def sampled(rows: Ints, most: int, seed: int) -> Ints:
    """All of the rows, or a seeded sample in their order. Every n-th row could fall in step with a file's pattern."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng([seed, 6]).choice(rows, most, replace=False))
