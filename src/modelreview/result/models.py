"""One model's figures."""

from typing import Any, Literal

from modelreview.core.estimate import CvScore
from modelreview.result.backtest import Backtest, NamedSample, Tested
from modelreview.result.base import Figure, Record
from modelreview.result.charts import Charts
from modelreview.result.clusters import Clustering, ElbowPoint
from modelreview.result.explanations import Explanation, Inspection
from modelreview.result.fairness import Group, Grouping
from modelreview.result.inputs import InputsByOutcome
from modelreview.result.method import Candidate, Drivers, LearningPoint, Origin, ThresholdChoice, Tuning


class Confusion(Record):
    labels: list[str]
    counts: list[list[int | float]]  # a row is an actual class; weighted where the data has weights


class Slice(Record):
    rows: int
    metrics: dict[str, Figure]
    selection_rate: Figure | None = None  # two classes: the share that is flagged
    positive_rate: float | None = None  # two classes: the share that is positive
    mean_actual: float | None = None  # regression
    mean_predicted: float | None = None  # regression, or the positive class's probability


class Gap(Record):
    """The slices with the largest and the smallest value, and their difference."""

    highest: str
    lowest: str
    figure: Figure


class SliceSummary(Record):
    skipped: int = 0  # slices with too few rows to show; they are not in `slices`
    skipped_rows: int = 0
    pooled: Slice | None = None  # those slices as one, if together they have enough rows
    gaps: dict[str, Gap] = {}  # by metric: highest minus lowest


class Budget(Record):
    """How an alert budget was spent on the rows that judge the model."""

    flagged: int
    tied: int  # rows whose score is the threshold
    tied_flagged: int


class FitResult(Inspection):
    """What is known of a model once it has been fitted."""

    origin: Origin
    params: dict[str, Any] = {}
    threshold: float | None = None  # on the user's scale
    threshold_choice: ThresholdChoice | None = None
    candidates: list[Candidate] = []
    tuning: Tuning | None = None
    drivers: Drivers | None = None
    learning_curve: list[LearningPoint] = []
    elbow: list[ElbowPoint] = []

    def fit_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FitResult.model_fields}


class ModelResult(FitResult, Explanation):
    """The same, with what its predictions show."""

    test: dict[str, Figure] = {}
    train: dict[str, Figure] = {}
    validation: dict[str, Figure] = {}
    cv: dict[str, CvScore] = {}
    out_of_fold: dict[str, Figure] = {}  # only where no rows were held out: all the folds' predictions together
    reference: dict[str, Figure] = {}  # on the reference's labelled rows
    confusion: Confusion | None = None  # on the rows of `charts.part`
    classes: dict[str, Slice] = {}  # each class against the rest: precision, recall, specificity, f1, roc_auc
    slices: dict[str, dict[str, Slice]] = {}
    slice_summary: dict[str, SliceSummary] = {}
    periods: dict[str, Slice] = {}  # in time order
    periods_skipped: int = 0
    budget: Budget | None = None
    grades: dict[str, Tested] = {}  # in the scale's order
    backtest: Backtest | None = None
    samples: list[NamedSample] = []
    fairness: dict[str, dict[str, Group]] = {}  # by column, or pair of columns
    fairness_summary: dict[str, Grouping] = {}
    inputs_by_outcome: InputsByOutcome | None = None
    charts: Charts | None = None  # in full for the selected model; two-class ROC and precision-recall for the others
    clustering: Clustering | None = None


class Comparison(Record):
    a: str
    b: str
    metric: str
    part: Literal["test", "validation", "cv"]
    difference: float  # a - b
    low: float
    high: float
    p_value: float
    p_adjusted: float  # Holm, over the comparisons of this metric and part
    method: str
    rival_value: float | None = None  # against the baseline: the best that ignoring the inputs gives on these rows
    # By the adjusted p-value and the metric's direction. None: they cannot be told apart.
    winner: str | None = None
