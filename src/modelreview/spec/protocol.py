"""The keys that say how rows are divided and how a threshold is set."""

from typing import Annotated, Literal

from pydantic import Field

from modelreview.spec.base import Keys, Number, Share, SpecPath, Text


class Split(Keys):
    test: Share = 0.2
    """The share of all rows that is held out for the test; 0 for none."""
    test_path: SpecPath | None = None
    """A file of test rows, in place of `test`."""
    column: Text | None = None
    """A column that says train, validation or test, in place of `test`."""
    validation: Share | None = None
    """The share of all rows that tunes and selects, in place of `cv`."""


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
    """One way to choose a threshold, on out-of-fold or validation predictions."""

    maximize: Text | None = None
    """The best value of this metric."""
    costs: Costs | None = None
    """The lowest cost. Adds the metric `cost`."""
    min_recall: Share | None = None
    """The highest threshold that reaches this recall."""
    min_precision: Share | None = None
    """The most recall at this precision or better."""


Threshold = Number | ThresholdRule
