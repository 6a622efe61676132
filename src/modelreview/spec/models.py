"""The keys of one model."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from modelreview.spec.base import Count, Keys, Plain, SpecPath, Text
from modelreview.spec.protocol import Threshold

Positive = Annotated[int, Field(ge=1, strict=True)]  # so that `pca: 1.0` is not taken for one component


class Preprocess(Keys):
    """Steps that are fitted inside each fold. One that is not stated follows the model's family."""

    impute: Literal["median", "mean", "most_frequent", "none"] | bool | None = None
    """How gaps in numbers are filled."""
    encode: Literal["onehot", "ordinal"] | None = None
    """How categories become numbers."""
    scale: Literal["standard", "minmax", "robust"] | bool | None = None
    """How numbers are scaled; true is `standard`."""
    polynomial: Positive | None = None
    """Add powers and products up to this degree."""
    select: Positive | None = None
    """Keep this many features, by a univariate F-test."""
    pca: Positive | Annotated[float, Field(gt=0, lt=1)] | None = None
    """Keep this many principal components, or this share of the variance."""


class Range(Keys):
    """Values between two ends. Random and Bayesian search draw from the whole range when `steps` is not stated."""

    log: Annotated[list[Plain], Field(min_length=2, max_length=2)] | None = None
    """The ends, for values that are evenly spaced on a log scale."""
    linear: Annotated[list[Plain], Field(min_length=2, max_length=2)] | None = None
    """The ends, for evenly spaced values."""
    steps: Annotated[int, Field(ge=2)] | None = None
    """How many values a grid takes; 5 by default."""


class Search(Keys):
    method: Literal["grid", "random", "halving", "bayes"] = "grid"
    """How candidates are chosen."""
    trials: Positive | None = None
    """How many candidates a random, halving or Bayesian search tries."""
    expand: Annotated[Count, Field(le=20)] = 0
    """How many times a grid may grow past an edge on which its best point lies, before it is refined."""


class Model(Keys):
    """Exactly one of `type`, `file`, `probability`, `score` and `prediction`."""

    type: Text | None = None
    """A family from `modelreview list models`, or an estimator's import path."""
    params: dict[str, Plain] = {}
    """Fixed parameters, under scikit-learn's names."""
    preprocess: Preprocess = Field(default_factory=lambda: Preprocess())
    """Imputing, encoding, scaling and the like."""
    tune: Literal["auto"] | dict[str, Annotated[list[Plain], Field(min_length=1)] | Range] | None = None
    """Values to try for each parameter or `preprocess.<step>`, or `auto`."""
    search: Search = Field(default_factory=lambda: Search())
    """How to search `tune`."""
    file: SpecPath | None = None
    """A trained model: a skops file or, with `--trust`, a pickle or joblib file."""
    trained_on: SpecPath | None = None
    """With `file`: its training data, so that overlap with the test rows can be checked."""
    probability: Text | dict[Text, Text] | None = None
    """The column with the positive class's probability, or a column for each class."""
    score: Text | None = None
    """A column with any number that ranks the rows."""
    higher_is: Literal["positive", "negative"] = "positive"
    """With `score`: the class that a higher number points to."""
    prediction: Text | None = None
    """A column with the predicted label, or number."""
    threshold: Threshold | None = None
    """This model's own threshold, in place of the spec's."""

    @field_validator("tune", mode="before")
    @classmethod
    def _with_dotted_steps(cls, tune: Any) -> Any:
        """`preprocess: {pca: [...]}` says the same as `preprocess.pca: [...]`."""
        if not isinstance(tune, dict) or not isinstance(steps := tune.get("preprocess"), dict):
            return tune
        others = {name: values for name, values in tune.items() if name != "preprocess"}
        return others | {f"preprocess.{step}": values for step, values in steps.items()}

    @property
    def source(self) -> Literal["trained", "file", "column"]:
        return "trained" if self.type else "file" if self.file else "column"
