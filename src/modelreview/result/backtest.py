"""What happened against what the model expected, and the samples side by side."""

from typing import Literal

from modelreview.core.names import Light
from modelreview.result.base import Figure, Record


class Tested(Record):
    """Some rows' outcomes against their predictions. Both are rates or, in regression, means; both are weighted."""

    rows: int
    events: int  # the positive rows or, in regression, those whose target is not 0
    share: float  # of all the rows, or of their weight
    expected: float | None  # None for a score that is no probability
    observed: float
    ratio: Figure  # observed over expected
    p_value: float | None = None  # two classes: Jeffreys, one-sided; small when there are too many events
    rows_for_power: int | None = None  # with which that test would notice doubled odds, where these are too few
    light: Light = "grey"
    ends: tuple[float | None, float | None] | None = None  # of a band of the prediction, rounded


class Inversion(Record):
    """Neighbouring grades whose observed rates run against the scale."""

    grades: tuple[str, str]
    beyond_chance: bool


class ChiSquare(Record):
    statistic: float
    df: int
    p_value: float


class Backtest(Record):
    """It goes with the model's `grades`."""

    overall: Tested
    red_below: float  # the p-values at which the light changes
    amber_below: float
    pools: dict[str, Tested] = {}  # neighbouring grades together, where some are too thin for the test alone
    skipped: int = 0  # grades with too few rows to show
    hosmer_lemeshow: ChiSquare | None = None
    concentration: float | None = None  # Herfindahl's index of the grades' shares
    inversions: list[Inversion] = []
    slices: dict[str, dict[str, Tested]] = {}  # of the selected model only, as are the periods
    periods: dict[str, Tested] = {}


class NamedSample(Record):
    name: str  # the file's own, or else the part's
    part: Literal["train", "reference", "validation", "test"]
    rows: int
    observed: float | None  # the share that is positive, or the mean
    metrics: dict[str, Figure]
    fall: Figure | None = None  # by how much the first of `metrics` is worse than in the first sample
    p_value: float | None = None  # of that, one-sided
