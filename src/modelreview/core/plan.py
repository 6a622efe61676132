"""Which rows train, choose and test. Rows are ascending positions in the Dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

from modelreview.core.arrays import Ints


@dataclass(frozen=True)
class Fold:
    train: Ints
    held_out: Ints
    repeat: int = 0
    number: int = 0
    inner: Sequence["Fold"] = ()  # nested cross-validation tunes on these, which divide `train`


@dataclass(frozen=True)
class SplitPlan:
    """One plan governs every model and every inner loop. A part that is not used is empty."""

    train: Ints  # neither validation nor test rows; the folds divide these
    validation: Ints
    test: Ints
    folds: Sequence[Fold]
    fingerprint: str
