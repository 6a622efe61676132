"""The whole spec."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PrivateAttr

from modelreview.core.errors import Key
from modelreview.core.names import CROSSED
from modelreview.spec.base import Count, Keys, Text
from modelreview.spec.data import Data, SideFile
from modelreview.spec.gates import StatedGate
from modelreview.spec.grouping import CutColumn, Fairness, Grades, StatedGrades, StatedSlices
from modelreview.spec.models import Model
from modelreview.spec.presentation import About, Report
from modelreview.spec.protocol import CrossValidation, Split, Threshold
from modelreview.spec.requirements import CustomMetric, Waiver

_DATA_ROLES = (
    *("target", "id", "group", "time", "weight", "count"),
    *("features", "exclude", "categorical", "numeric", "text"),
)


class Diagnostics(Keys):
    """Extra work on the selected model."""

    importance: bool = True
    """Permutation importance of the features."""
    learning_curve: bool = False
    """The figure against the number of training rows."""
    effects: bool = True
    """How the answer moves with each of the inputs that matter most."""
    segments: bool = True
    """A search for rows on which the model does worse."""
    shap: bool = False
    """SHAP values, through the extra `shap`."""
    decision_curve: bool = False
    """Two classes: the net benefit of acting on the model, at each threshold."""
    inputs_by_outcome: bool = False
    """Classes: a table that describes each input among the rows of each class."""


class Spec(Keys):
    """A model review."""

    title: Text = "Model review"
    """The report's title."""
    task: Literal["classification", "regression", "clustering"]
    """What kind of model is reviewed."""
    seed: Annotated[Count, Field(lt=2**32)] = 0
    """Seeds every split, estimator and resample."""
    about: About = Field(default_factory=lambda: About())
    """People's words, printed as written."""
    data: Data
    """The rows and the roles of their columns."""
    split: Split | None = None
    """The holdout. Without it a fifth of the rows test or, where no model has a `type`, all of them."""
    cv: CrossValidation | None = None
    """Cross-validation on the training rows; five folds by default."""
    metric: Text | None = None
    """Tunes and selects. By default roc_auc, f1_macro (3+ classes), rmse or silhouette."""
    metrics: list[Text | CustomMetric] = []
    """Reported on top of the task's usual set."""
    models: Annotated[dict[Text, Model], Field(min_length=1)]
    """The models, by name."""
    select: Text | None = None
    """The model that the report is about. By default the best with a `type`, else the first."""
    diagnostics: Diagnostics = Field(default_factory=lambda: Diagnostics())
    """Extra work on the selected model."""
    threshold: Threshold | None = None
    """Two classes: a row is positive when its score is at least this. A number, a rule, or `none`."""
    slices: list[StatedSlices] = []
    """Columns, or lists of columns to cross, whose values get figures of their own."""
    grades: StatedGrades | None = None
    """Actual against expected, in each grade of a column or in this many equal bands of the prediction."""
    fairness: Fairness | None = None
    """How often each group of people gets the favourable outcome."""
    reference: SideFile | None = None
    """The data that drift is measured against."""
    gates: list[StatedGate] = []
    """Requirements. One that fails makes the exit status 1."""
    waive: dict[Text, Waiver] = {}
    """Findings that are accepted, by code."""
    report: Report = Field(default_factory=lambda: Report())
    """The report's look."""

    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder", self._folder)

    @property
    def folder(self) -> Path:
        """What the spec's paths are relative to."""
        return self._folder

    @property
    def trains(self) -> bool:
        return any(model.source == "trained" for model in self.models.values())

    @property
    def custom_metrics(self) -> list[CustomMetric]:
        return [metric for metric in self.metrics if isinstance(metric, CustomMetric)]

    @property
    def slicings(self) -> dict[str, list[str]]:
        """Each way to slice the rows, by its name in the result: those in `slices`, then those that other keys need."""
        stated = [item.column if isinstance(item, CutColumn) else item for item in self.slices]
        stated += [*(gate.slice_columns for gate in self.gates), *(self.fairness.columns if self.fairness else ())]
        crossed = [[item] if isinstance(item, str) else item for item in stated if item]
        return {CROSSED.join(columns): columns for columns in crossed}

    @property
    def cut_points(self) -> dict[str, list[float]]:
        return {item.column: item.at for item in self.slices if isinstance(item, CutColumn)}

    @property
    def grouping_columns(self) -> list[str]:
        """Those whose values the spec asks to see named: in slices, and as grades."""
        sliced = [name for columns in self.slicings.values() for name in columns]
        return [*sliced, self.grades.column] if isinstance(self.grades, Grades) else sliced

    def named_columns(self) -> list[tuple[Key, str]]:
        """Every column that the spec names, with the key that names it."""
        named: list[tuple[Key, Any]] = [(("data", role), getattr(self.data, role, None)) for role in _DATA_ROLES]
        named.append((("data", "labels", "key"), self.data.labels and self.data.labels.key))
        named.append((("split", "column"), self.split and self.split.column))
        named.append((("slices",), [{"column": s.column} if isinstance(s, CutColumn) else s for s in self.slices]))
        named.append((("grades", "column"), getattr(self.grades, "column", None)))
        named.append((("fairness", "columns"), self.fairness and self.fairness.columns))
        for name, model in self.models.items():
            named += [(("models", name, role), getattr(model, role)) for role in ("probability", "score", "prediction")]
        for index, metric in enumerate(self.metrics):
            named.append((("metrics", index, "columns"), None if isinstance(metric, str) else metric.columns))
        for index, gate in enumerate(self.gates):
            named += [(("gates", index, role), getattr(gate, role, None)) for role in ("each", "between", "columns")]
        named += [(("waive", code, "columns"), waiver.columns) for code, waiver in self.waive.items()]
        return [leaf for key, value in named for leaf in _leaves(key, value)]


def _leaves(key: Key, value: Any) -> list[tuple[Key, str]]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [leaf for step, item in items for leaf in _leaves((*key, step), item)]
    return [] if value is None else [(key, value)]
