"""A result as the report speaks of it: which rows its figures come from, and the user's words for them."""

from functools import cached_property
from typing import Literal

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo, once_each
from modelreview.core.names import BASELINE
from modelreview.metrics.table import METRICS
from modelreview.report.charts.theme import Pen, model_pens, readable
from modelreview.report.content.words import quote, shorten
from modelreview.result.charts import Charts
from modelreview.result.models import Comparison, ModelResult
from modelreview.result.root import Result
from modelreview.spec.grouping_rules import IMPACT_RATIO

HeldOut = Literal["test", "validation", "cv"]
# What a model is for: its labels or values, its order and level, its highest scores, or its totals.
Use = Literal["answers", "ranking", "budget", "totals"]
PART_NAMES = {"train": "Training", "cv": "Cross-validation", "validation": "Validation", "test": "Test"}

_BARE_LABELS = ("yes", "no", "true", "false", "y", "n", "t", "f")
_HEADLINES = {
    "binary": ("recall", "precision", "accuracy", "average_precision", "roc_auc", "ks", "brier"),
    "multiclass": ("accuracy", "f1_macro", "roc_auc", "mcc", "balanced_accuracy"),
    "regression": ("rmse", "mae", "r2", "bias", "median_ae"),
    "clustering": ("silhouette", "adjusted_rand", "davies_bouldin", "calinski_harabasz", "inertia"),
}
_HEADLINES_BY_USE = {
    "ranking": ("gini", "actual_to_expected", "ks", "calibration_slope", "roc_auc", "average_precision", "brier"),
    "budget": ("precision", "recall"),
    "totals": ("actual_to_expected", "gini", "tweedie_deviance", "gamma_deviance", "poisson_deviance"),
}
_RARE = 0.1


class Context:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.model = result.model
        self.charts = self.model.charts or Charts()
        self.info = result.metrics[result.metric]
        self.noun = result.about.rows_are
        self.accent = readable(result.report.accent)
        self.pens = model_pens(list(result.models), result.selected, BASELINE, self.accent)
        self.part: HeldOut = "test"
        if not self.model.test and (self.model.validation or self.model.cv):
            self.part = "validation" if self.model.validation else "cv"

    @property
    def pen(self) -> Pen:
        return self.pens[self.result.selected]

    @property
    def name(self) -> str:
        return shorten(self.result.selected, 48)

    @property
    def measured(self) -> bool:
        """False for a batch whose outcomes are not known yet."""
        return any(figure.value is not None for figure in self.figures(self.model).values())

    @property
    def row_count(self) -> int:
        """The rows behind the figures."""
        part = self.result.method.parts.get("train" if self.part == "cv" else self.part)
        return part.rows if part and self.result.task != "clustering" else self.result.data.rows

    @property
    def shown_rows(self) -> str:
        return self.rows_of(self.part)

    def rows_of(self, part: str) -> str:
        """Such as "test loans"."""
        if self.result.task == "clustering" or part == "all":
            return self.noun
        return (
            f"{self.noun} held out in cross-validation" if part == "cv" else f"{PART_NAMES[part].lower()} {self.noun}"
        )

    def many(self, count: int) -> str:
        return f"{count:,} {self.noun}" if count != 1 else "1 row"

    def class_name(self, label: str) -> str:
        """A bare label, such as "yes", says little without its column."""
        data = self.result.data
        if not _is_bare(label):
            return shorten(label, 24)
        return f"{shorten(data.target, 16)}: {label[:8]}" if data.positive and data.target else f"Class {label[:18]}"

    @property
    def positives(self) -> str:
        """What follows the noun, such as "marked “fraud”", or "where defaulted is “yes”" for a bare label."""
        data = self.result.data
        label = data.positive or ""
        if _is_bare(label) and data.target:
            return f"where {shorten(data.target, 40)} is {quote(label, 40)}"
        return f"marked {quote(label, 40)}"

    @property
    def positive_rate(self) -> float | None:
        if sweep := self.charts.sweep:
            positive = sweep.true_positive[0] + sweep.false_negative[0]
            return positive / (positive + sweep.false_positive[0] + sweep.true_negative[0])
        if (confusion := self.model.confusion) and self.result.data.positive in confusion.labels:
            totals = list(map(sum, confusion.counts))
            return totals[confusion.labels.index(self.result.data.positive)] / sum(totals)
        return None

    @property
    def weighted(self) -> bool:
        return "weight" in self.result.data.roles

    @property
    def weight_name(self) -> str:
        return shorten(self.result.data.roles.get("weight", ""), 30)

    @cached_property
    def use(self) -> Use:
        result, model = self.result, self.model
        if result.task == "regression":
            return "totals" if self.charts.lorenz else "answers"
        if model.budget:
            return "budget"
        if result.task != "binary" or not model.origin.score:
            return "answers"
        named = [result.metric, *(gate.rule.metric for gate in result.gates)]
        if model.threshold is None and not model.confusion:
            return "ranking"
        # Nobody chose the default threshold, and at a low rate of events it flags next to nothing.
        unused = self.has_default_threshold and (model.backtest or (self.positive_rate or 1) <= _RARE)
        labelled = any(self._needs_labels(name) for name in named if name and name != IMPACT_RATIO)
        return "ranking" if (unused or model.grades) and not labelled else "answers"

    @property
    def has_default_threshold(self) -> bool:
        return self.model.threshold_choice is not None and self.model.threshold_choice.rule == "default"

    @property
    def tells_labels(self) -> bool:
        """False where the model is judged by its ranking, and nobody has chosen a threshold for it."""
        return self.model.confusion is not None and not (self.use == "ranking" and self.has_default_threshold)

    def _needs_labels(self, metric: str) -> bool:
        info = self.result.metrics.get(metric)
        return info is None or info.custom or metric not in METRICS or METRICS[metric].needs == "labels"

    def term(self, metric: str) -> MetricInfo:
        """In the spec's word for it, such as sensitivity for recall."""
        own = self.result.metrics.get(metric)
        return own if own and not own.custom else METRICS[metric].on(self.result.task)

    def figures(self, model: ModelResult, part: str | None = None) -> dict[str, Estimate]:
        if part is None and self.part == "cv" and model.out_of_fold:
            return model.out_of_fold
        if (part or self.part) == "cv":
            return {name: Estimate(score.value, reason=score.reason) for name, score in model.cv.items()}
        return getattr(model, part or self.part)

    def figure(self, metric: str, model: str | None = None, part: str | None = None) -> Estimate:
        found = self.result.models.get(self.result.selected if model is None else model)
        return (self.figures(found, part).get(metric) if found else None) or Estimate(None)

    def comparison(self, rival: str) -> Comparison | None:
        wanted = (rival, self.result.metric, self.part)
        return next((item for item in self.result.comparisons if (item.b, item.metric, item.part) == wanted), None)

    def headline_metrics(self, most: int = 4) -> list[str]:
        """Those that suit the model's use: as a rule the one that selects, the user's own, and the easiest to grasp."""
        own = [name for name, info in self.result.metrics.items() if info.custom and name != self.result.metric]
        usual = _HEADLINES[self.result.task]
        # Where one class is much the larger, accuracy says little.
        uneven = ["specificity"] * (abs((self.positive_rate or 0.5) - 0.5) > 0.2)
        ranked = [self.result.metric, *usual[:2], *own, *uneven, *usual[2:]]
        main, leading = self.result.metric, _HEADLINES_BY_USE.get(self.use, ())
        if self.use == "ranking":
            ranked = [main, *own, *(name for name in leading if name != "roc_auc" or main != "gini")]
        elif leading:
            deviance = [name for name in (main, *leading) if name in leading[2:] and name in self.result.metrics]
            ranked = [*leading[:2], *deviance[:1], main, *own, "average_precision", "roc_auc"]
        known = [name for name in ranked if self.figure(name).value is not None]
        return once_each(known, self.result.metrics)[:most]

    def ranked_models(self) -> list[str]:
        """The selected one, the others from best to worst, and the baseline."""
        others = [name for name in self.result.models if name not in (self.result.selected, BASELINE)]
        others.sort(key=lambda name: -merit(self.figure(self.result.metric, name).value, self.info))
        return list(dict.fromkeys([self.result.selected, *others, *[BASELINE] * (BASELINE in self.result.models)]))


def _is_bare(label: str) -> bool:
    return label.casefold() in _BARE_LABELS or label.lstrip("-").replace(".", "").isdigit()


def merit(value: float | None, info: MetricInfo) -> float:
    """The value turned so that larger is better; no value is the worst."""
    return float("-inf") if value is None else info.merit(value)


def direction(info: MetricInfo) -> str:
    return info.direction


def in_plain_words(info: MetricInfo) -> str:
    """Such as "ranking quality (ROC AUC)"."""
    if info.percent or info.ideal is not None or info.custom or info.plain == info.label or "(" in info.phrase:
        return info.phrase
    return f"{info.plain[:1].lower()}{info.plain[1:]} ({info.phrase})"
