"""Some columns, and the two ways to the same numbers for them.

A final model needs scikit-learn's transformers, which take any frame. A fold needs only its own two matrices, and gets
them several times faster from the categories' codes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn import preprocessing as prep
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.plan import Fold
from modelreview.modeling.predictors.interface import Frame
from modelreview.modeling.recipe import Steps

Named = list[tuple[str, Any]]
Matrix = Any  # a NumPy array, or a SciPy matrix in CSR format

_SCALERS = {"standard": prep.StandardScaler, "minmax": prep.MinMaxScaler, "robust": prep.RobustScaler}


@dataclass(frozen=True)
class Rows:
    """What preprocessing may learn from."""

    frame: Frame  # all the labelled rows
    train: Ints
    target: Array | None  # of the training rows, as is the weight
    weight: Floats | None
    classifies: bool
    seed: int
    inner_folds: Callable[[Ints], Sequence[Fold]]


@dataclass
class Branch(ABC):
    rows: Rows
    steps: Steps
    columns: list[str]

    @abstractmethod
    def transformer(self) -> Any:
        """To be fitted on a frame of the training rows."""

    @abstractmethod
    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        """For the training rows, and for the held-out ones."""

    @property
    def training_frame(self) -> Frame:
        return self.rows.frame[self.columns].take(self.rows.train)

    def scaler(self) -> Named:
        return [("scale", _SCALERS[self.steps.scale]())] if self.steps.scale else []

    def chained(self, steps: Named) -> Any:
        """A ColumnTransformer hands no weights on, so a branch that needs them is fitted beforehand."""
        if weights := self._weights(dict(steps).get("scale")):
            fitted = Pipeline(steps).fit(self.training_frame, scale__sample_weight=weights["sample_weight"])
            return FrozenEstimator(fitted)
        return Pipeline(steps) if steps else "passthrough"

    def through(self, steps: Named, train: Matrix, held_out: Matrix) -> tuple[Matrix, Matrix]:
        for _, step in steps:
            train = step.fit_transform(train, self.rows.target, **self._weights(step))
            held_out = step.transform(held_out) if held_out.shape[0] else train[:0]
        return train, held_out

    def _weights(self, step: Any) -> dict[str, Floats]:
        weight = self.rows.weight
        return {"sample_weight": weight} if weight is not None and isinstance(step, prep.StandardScaler) else {}
