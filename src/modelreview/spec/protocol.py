"""The keys that say how rows are divided and how a threshold is set."""

from typing import Annotated, Literal

from pydantic import Field

from modelreview.spec.base import Keys, Number, Share, SpecPath, Text

Samples = Annotated[list[Text], Field(min_length=1)]


class Split(Keys):
    test: Share | Samples = 0.2
    """The share of all rows that is held out for the test; 0 for none. With `column`: its values that test."""
    test_path: SpecPath | None = None
    """A file of test rows, in place of `test`."""
    column: Text | None = None
    """A column that says train, validation or test, or that names each row's sample."""
    validation: Share | Samples | None = None
    """The share of all rows that tunes and selects, in place of `cv`. With `column`: its values that do."""
    train: Samples | None = None
    """With `column`: its values that train."""

    @property
    def samples(self) -> dict[str, list[str]]:
        """The values of `column` that the spec gives to each part."""
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {part: names for part, names in parts.items() if isinstance(names, list)}

    @property
    def test_share(self) -> float:
        return 0 if isinstance(self.test, list) else self.test

    @property
    def validation_share(self) -> float:
        return 0 if isinstance(self.validation, list) else self.validation or 0


class CrossValidation(Keys):
    folds: Annotated[int, Field(ge=2)] | Literal["loo"] = 5
    """The number of folds, or `loo` for leave-one-out."""
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    """How many times the rows are dealt into folds."""
    nested: bool = False
    """Tune inside each fold, so that the cross-validated figure is not optimistic."""


class Costs(Keys):
    """What each outcome costs."""

    false_negative: Number = 0
    false_positive: Number = 0
    true_positive: Number = 0
    true_negative: Number = 0


class ThresholdRule(Keys):
    """One way to set a threshold. All but `top` choose it on out-of-fold or validation predictions."""

    maximize: Text | None = None
    """The best value of this metric."""
    costs: Costs | None = None
    """The lowest cost. Adds the metric `cost`."""
    min_recall: Share | None = None
    """The highest threshold that reaches this recall."""
    min_precision: Share | None = None
    """The most recall at this precision or better."""
    top: Annotated[Number, Field(gt=0)] | None = None
    """A budget: flag this share of the test rows or, from 1 up, this many. It reads no outcome."""


Threshold = Number | Literal["none"] | ThresholdRule


def is_tuned(threshold: Threshold | None) -> bool:
    """Whether it is chosen by the outcomes, and so needs rows that were held out."""
    return isinstance(threshold, ThresholdRule) and threshold.top is None
