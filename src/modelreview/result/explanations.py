"""Why: what the selected model relies on, where it fails, and how it is doing before the labels come."""

from typing import Literal

from modelreview.core.names import ColumnKind
from modelreview.result.base import Figure, Record

Error = Literal["miss", "brier", "mistakes"]  # of one row: its size, its square, or whether there is one
Link = Literal["identity", "logit", "log"]


class EffectOfGap(Record):
    average: float
    share: float
    observed: float | None


class Effect(Record):
    """Partial dependence on one input. The lists run along `grid`."""

    kind: ColumnKind
    grid: list[float] | list[str]  # numbers, categories or ISO dates
    average: list[float]
    share: list[float]  # of the rows, each counted at the value that is nearest to its own
    observed: list[float | None]  # their mean outcome; None where they are too few to show
    gap: EffectOfGap | None = None
    label: str | None = None  # 3+ classes: the class that this input moves most, which the figures are about


class EffectBasis(Record):
    part: Literal["test", "validation", "train"]
    rows: int
    step: int = 1  # every so-manyth row, in the order of the model's answers
    of: Literal["probability", "score", "prediction", "label"]  # "label": the share that is given the class


class Term(Record):
    column: str
    coefficient: float  # for one unit of a number, or for `value` in place of `against`
    odds_ratio: float | None = None  # the same as a factor, with the logit link
    step: float = 1  # a round change that suits the number's spread
    value: str | None = None
    against: str | None = None
    label: str | None = None  # 3+ classes: this class, against `Coefficients.against`


class Coefficients(Record):
    link: Link
    terms: list[Term]  # the input that moves the answers most first
    intercept: float | None = None  # only where the terms are the whole model
    against: str | None = None
    without: list[str] = []  # inputs that have no term: dates, text and columns whose values are not named
    left_out: int = 0  # lesser terms


class Contribution(Record):
    column: str | None  # None: all the lesser inputs together
    value: float


class Shap(Record):
    rows: int
    background: int
    of: Literal["probability", "score", "prediction", "label"]
    mean_size: list[Contribution]  # the largest first
    reasons: list[list[Contribution]] = []  # for each of `worst_errors`: what pushed it most towards the wrong answer


class Inspection(Record):
    """What is found by asking the model."""

    effects: dict[str, Effect] = {}
    effect_basis: EffectBasis | None = None
    coefficients: Coefficients | None = None
    shap: Shap | None = None


class Segment(Record):
    rule: str
    columns: list[str]
    rows: int  # behind the figures; none of them helped to find the rule
    metrics: dict[str, Figure]
    covers: int  # all the held-out rows that meet the rule
    share: float
    error_ratio: Figure  # its error over that of other rows which got the same answers
    at_stake: float  # the share of the model's whole error that would go if that ratio were 1
    may_be_hard: bool = False  # the model gives bare labels, and they change along these inputs


class SegmentSearch(Record):
    reason: str | None = None  # why there was none
    error: Error = "miss"
    pooled: bool = False  # rows held out in cross-validation or validation stand beside the test rows
    searched: int = 0
    measured: int = 0
    inputs: int = 0
    inputs_left_out: int = 0


class InputBand(Record):
    label: str
    rows: int
    observed: Figure
    expected: float  # from the model's own answers


class ErrorsByInput(Record):
    of: Literal["outcome"] | Error  # what the bands give the mean of
    bands: list[InputBand]


class Estimation(Record):
    reason: str | None = None  # why there is no estimate
    rows: int = 0
    reference_rows: int = 0


class Cause(Record):
    """One part of a decline."""

    fall: Figure  # above 0 it made the figure worse
    columns: list[str] = []  # the weightiest first


class Surprise(Record):
    """The rows whose outcomes differ most from what the reference leads one to expect."""

    rule: str
    of: Literal["outcome", "error"]
    observed: float
    expected: float


class Decline(Record):
    metric: str
    reference: Figure
    current: Figure
    population: Cause
    relationship: Cause
    surprise: Surprise | None = None
    unmatched: list[str] = []  # inputs whose values are mostly unlike any in the reference


class Explanation(Record):
    """What is found in its predictions."""

    segments: list[Segment] = []  # the most error at stake first
    segment_search: SegmentSearch | None = None
    errors_by_input: dict[str, ErrorsByInput] = {}
    estimated: dict[str, Figure] = {}  # for the rows that have no labels yet
    estimation: Estimation | None = None
    batch: str | None = None  # with a reference: a hash of the scores, by which a later review finds its estimate
    decline: Decline | None = None
