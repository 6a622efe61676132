"""How the rows were divided, and how each model was made."""

from typing import Any, Literal

from modelreview.result.base import Record


class PartSummary(Record):
    rows: int
    groups: int | None = None
    classes: dict[str, int] | None = None  # rows of each class
    target_mean: float | None = None
    first: str | None = None  # with data.time
    last: str | None = None
    weight: float | None = None  # with data.weight: its sum
    class_weights: dict[str, float] | None = None  # and its sum in each class


class FoldSize(Record):
    train: int
    held_out: int


class Method(Record):
    holdout: Literal["random", "stratified", "grouped", "time", "column", "file", "all", "none"]  # all: every row tests
    parts: dict[str, PartSummary]  # train, validation and test, where they have rows
    cv: Literal["random", "stratified", "grouped", "time", "loo"] | None = None
    folds: int = 0  # in one repeat
    repeats: int = 1
    inner_folds: int = 0  # above 0 when nested
    fold_sizes: list[FoldSize] = []  # of the first repeat, and at most twenty
    dropped_for_groups: int = 0  # training rows of groups that are tested later in time
    fingerprint: str
    notes: list[str] = []


class Candidate(Record):
    params: dict[str, Any]  # the tuned ones
    value: float | None  # the selection metric; None when it failed
    train: float | None = None  # the same on the rows that it was fitted on
    step: int = 0  # the round of expanding, refining or halving that tried it
    rows: int | None = None  # halving: the training rows that it was given
    error: str | None = None
    stopped_after: int | None = None  # race: the folds that `value` is from, where it did not run on all
    adjusted: float | None = None  # then: the winner's figure, moved by the gap between the two on those folds


class Axis(Record):
    scale: Literal["linear", "log", "category"]
    edge: Literal["low", "high"] | None = None  # the best point lies here, and the parameter could go further


class Tuning(Record):
    method: Literal["grid", "random", "halving", "bayes", "race"]
    part: Literal["cv", "validation", "all"]  # the rows that scored the candidates
    axes: dict[str, Axis]  # each tuned parameter
    best: int  # a position in `candidates`
    steps: list[Literal["start", "expand", "refine", "halve"]] = ["start"]  # what each `Candidate.step` did


class ThresholdChoice(Record):
    rule: Literal["default", "fixed", "maximize", "costs", "min_recall", "min_precision", "top"]
    metric: str | None = None  # for maximize
    floor: float | None = None  # for min_recall and min_precision
    costs: dict[str, float] | None = None  # by outcome, such as false_negative
    part: Literal["cv", "validation"] | None = None  # the rows that chose it


class Importance(Record):
    column: str
    mean: float  # how much worse the metric gets when the column is shuffled
    low: float  # the least and the most over the repeats
    high: float


class Drivers(Record):
    metric: str
    part: Literal["test", "validation", "train"]
    rows: int
    repeats: int
    columns: list[Importance]  # most important first
    not_measured: int = 0


class LearningPoint(Record):
    rows: int
    train: float | None
    held_out: float | None


class UnknownCategories(Record):
    """Rows with a category that a model from elsewhere does not know."""

    rows: int
    columns: list[str]


class Origin(Record):
    source: Literal["trained", "file", "column", "baseline"]
    type: str | None = None  # as in the spec
    description: str  # such as "Random forest" or "Probabilities in the column p_default"
    preprocessing: list[str] = []  # each step in words
    sha256: str | None = None  # of a model's file
    training_overlap: Literal["none", "unknown", "checked"] = "none"  # whether it may have seen the test rows
    score: Literal["probability", "score"] | None = None
    higher_is: Literal["positive", "negative"] = "positive"  # negative: Predictions.score is minus the column
    notes: list[str] = []  # such as that fits did not converge
    unknown_categories: UnknownCategories | None = None  # None where the model does not tell its categories
