"""Chart data: binned or thinned, so that its size does not grow with the rows. All is on the test rows unless said."""

from typing import Literal

from modelreview.result.base import Figure, Record


class Curve(Record):
    """Points in the order in which they are joined."""

    x: list[float]
    y: list[float]
    thresholds: list[float | None] = []  # ROC and precision-recall: as in Sweep; None where nothing is flagged


class Histogram(Record):
    edges: list[float]
    shares: dict[str, list[float]]  # for each series, a share for each bin; they sum to 1
    beyond: int = 0  # rows that lie too far out to be among them
    log: bool = False  # each edge is a multiple of the last, and the first bin also holds all that is lower


class Density(Record):
    """A scatter plot as the cells of a grid that hold any rows."""

    x: list[float]  # each cell's centre
    y: list[float]
    rows: list[int]
    width: float
    height: float
    beyond: int = 0  # rows that lie too far out to be among them


class Sweep(Record):
    """Weighted outcomes at ascending thresholds, which include the chosen one.

    Thresholds are on the scale of Predictions.score: minus the column where a higher score means negative.
    """

    part: Literal["test", "cv", "validation"]
    thresholds: list[float]
    true_positive: list[float]
    false_positive: list[float]
    false_negative: list[float]
    true_negative: list[float]
    chosen: int | None  # a position in `thresholds`


class GainsRow(Record):
    """The rows with the highest scores, down to a share of all."""

    share: float
    captured: float  # the share of all positives that is among them
    rate: float  # the share of them that is positive
    lift: float
    rows: int | None = None  # with a budget, which counts rows and not their weight


class CalibrationBin(Record):
    rows: int
    predicted: float
    observed: Figure


class Calibration(Record):
    """With 3+ classes this is about the likeliest class: its probability against how often it is right."""

    bins: list[CalibrationBin]
    slope: Figure  # 1 is ideal; below 1 the probabilities are too extreme
    intercept: Figure  # with the slope held at 1: 0 is ideal; above 0 the probabilities are too low
    mean_predicted: float
    mean_observed: float
    error: float  # the mean gap between predicted and observed over the bins
    smoothed: Curve | None = None  # observed against predicted, by LOWESS


class ErrorBand(Record):
    """Rows whose actual value lies in a range. Its ends are rounded or open, so as to give no record away."""

    low: float | None
    high: float | None
    rows: int
    mae: float
    bias: float


class DoubleLift(Record):
    """Means in bands of equal weight, from where the selected model is furthest below this one to furthest above."""

    actual: list[float]
    selected: list[float]
    own: list[float]


class Charts(Record):
    part: Literal["test", "cv", "validation"] = "test"  # another part only when there are no test rows
    roc: dict[str, Curve] = {}  # by class: the positive one, or each against the rest
    precision_recall: dict[str, Curve] = {}  # x is recall
    scores: Histogram | None = None  # a series for each class
    sweep: Sweep | None = None
    choice_sweep: Sweep | None = None  # on the rows that chose a tuned threshold
    gains: list[GainsRow] = []
    calibration: Calibration | None = None
    net_benefit: Curve | None = None  # x is the threshold
    predicted_actual: Density | None = None  # x is actual
    residuals: Density | None = None  # x is predicted; y is predicted minus actual
    residual_trend: Curve | None = None  # the mean of the same, in bins of predicted
    residual_histogram: Histogram | None = None
    residual_quantiles: Curve | None = None  # x is a normal quantile, scaled to the residuals' mean and spread
    far_residuals: tuple[float, float] | None = None  # the least and the most, where the charts leave some out
    lorenz: Curve | None = None  # x is the share of the weight, from the lowest prediction up; y that of the target
    double_lift: DoubleLift | None = None
    error_by_size: list[ErrorBand] = []
