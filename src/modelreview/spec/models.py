"""The keys of one model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PrivateAttr,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
)
from pydantic.json_schema import SkipJsonSchema

from modelreview.spec.base import Count, Keys, Plain, SpecPath, Text, written_path
from modelreview.spec.protocol import Threshold

Positive = Annotated[int, Field(ge=1, strict=True)]  # so that `pca: 1.0` is not taken for one component


Form = Literal["frame", "array", "vector", "sparse"]  # how a model takes its rows


@dataclass(frozen=True, eq=False)
class Held:
    """An estimator that a Python call handed over. A spec's record has its class, its parameters and its hash."""

    value: Any
    fitted: bool
    form: Form
    path: str
    params: dict[str, Any]
    sha256: str

    def __deepcopy__(self, _memo: Any) -> Self:
        return self


def _held(value: Any) -> Held:
    if not isinstance(value, Held):
        raise ValueError("only a Python call can hand over an estimator. Save it and name its 'file', or use 'factory'")
    return value


def nested_models(value: Any) -> Iterator[dict[str, Any]]:
    """The estimators inside a parameter, each written as a `type` with its `params`."""
    if is_nested_model(value):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nested_models(item)


def is_nested_model(value: Any) -> bool:
    is_model = isinstance(value, dict) and isinstance(value.get("type"), str) and value.keys() <= {"type", "params"}
    return is_model and isinstance(value.get("params") or {}, dict)


WRAPPERS = {"calibrate": ("isotonic", "sigmoid", "none"), "transform": ("log", "none")}


def is_parameter(name: str) -> bool:
    """Whether a key of `tune` is the estimator's own."""
    return name not in WRAPPERS and not name.startswith("preprocess.")


class Preprocess(Keys):
    """Steps that are fitted inside each fold. One that is not stated follows the model's family."""

    impute: Literal["median", "mean", "most_frequent", "none"] | bool | None = None
    """How gaps in numbers are filled."""
    encode: Literal["onehot", "ordinal", "native", "target"] | None = None
    """How categories become numbers; `native` leaves them to a boosting model."""
    ngrams: Annotated[Positive, Field(le=3)] | None = None
    """With `data.text`: a term is a run of up to this many words; 1 by default."""
    terms: Positive | None = None
    """With `data.text`: the most terms that are kept for each column."""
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
    method: Literal["grid", "race", "random", "halving", "bayes"] | None = None
    """How candidates are chosen. By default `tune: auto` is a race, and stated values are a grid."""
    trials: Positive | None = None
    """How many candidates a race or a random, halving or Bayesian search tries."""
    expand: Annotated[Count, Field(le=20)] = 0
    """How many times a grid may grow past an edge on which its best point lies, before it is refined."""


class Model(Keys):
    """Exactly one of `type`, `factory`, `file`, `probability`, `score` and `prediction`."""

    type: Text | None = None
    """A family from `modelreview list models`, or an estimator's import path."""
    factory: Text | None = None
    """`file.py:function`, which returns an unfitted estimator or pipeline. Needs `--trust`."""
    estimator: SkipJsonSchema[Annotated[Any, AfterValidator(_held)]] = None
    """In a Python call: an estimator, fitted or not."""
    params: dict[str, Plain] = {}
    """Fixed parameters, under scikit-learn's names. An estimator among them is written `{type: ..., params: ...}`."""
    preprocess: Preprocess = Field(default_factory=lambda: Preprocess())
    """Imputing, encoding, scaling and the like."""
    calibrate: Literal["isotonic", "sigmoid", "none"] | None = None
    """Turn its scores into probabilities that mean what they say, by five further folds inside each fit."""
    transform: Literal["log", "none"] | None = None
    """Fit it to the logarithm of the target. Its figures stay in the target's own units."""
    tune: Literal["auto"] | dict[str, Annotated[list[Plain], Field(min_length=1)] | Range] | None = None
    """Values to try for each parameter, `preprocess.<step>`, `calibrate` or `transform`; or `auto`."""
    search: Search = Field(default_factory=lambda: Search())
    """How to search `tune`."""
    file: SpecPath | None = None
    """A trained model: skops, ONNX, XGBoost, LightGBM or CatBoost; with `--trust`, a pickle or an MLflow folder."""
    python: SpecPath | None = None
    """With `file`: the interpreter of the environment where it was made, in which it is asked. Needs `--trust`."""
    classes: Annotated[list[Text], Field(min_length=2)] | None = None
    """With `file`: the target's name for each of the model's classes, in its order, where it knows them otherwise."""
    modules: SpecPath | None = None
    """The folder with the modules of your own that this model imports. By default the spec's."""
    trained_on: SpecPath | None = None
    """With `file`: its training data, so that overlap with the test rows can be checked."""
    probability: Text | dict[Text, Text] | None = None
    """The column with the positive class's probability, or a column for each class."""
    written_as: Literal["fraction", "percent", "logit"] = "fraction"
    """With `probability`: its columns run from 0 to 1, from 0 to 100, or are logits. A `threshold` is from 0 to 1."""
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

    _spec_folder: Path = PrivateAttr(default_factory=Path.cwd)

    def model_post_init(self, context: Any) -> None:
        self._spec_folder = (context or {}).get("folder", self._spec_folder)

    @model_serializer(mode="wrap")
    def _written(self, usual: SerializerFunctionWrapHandler, info: SerializationInfo) -> dict[str, Any]:
        """Seen from another folder, its code must still be found."""
        keys = usual(self.model_copy(update={"estimator": None}) if self.estimator else self)
        if held := self.estimator:
            keys["estimator"] = {
                "class": held.path,
                "fitted": held.fitted,
                "params": held.params,
                "sha256": held.sha256,
            }
        if self.factory and self.factory_file:
            keys["factory"] = f"{written_path(self.factory_file, info)}:{self.factory.rpartition(':')[2]}"
        if (info.context or {}).get("folder") and (self.factory or self.file or self.own_types):
            keys["modules"] = written_path(self.folder, info)
        return keys

    @property
    def source(self) -> Literal["trained", "file", "column"]:
        """An estimator that comes fitted is reviewed as one from a file is."""
        if self.estimator:
            return "file" if self.estimator.fitted else "trained"
        return "trained" if self.type or self.factory else "file" if self.file else "column"

    @property
    def search_method(self) -> Literal["grid", "race", "random", "halving", "bayes"]:
        return self.search.method or ("race" if self.tune == "auto" and not self.search.expand else "grid")

    @property
    def brings_pipeline(self) -> bool:
        """Whether it gets the user's data as it came, and not our cleaned table."""
        return bool(self.file or self.factory or self.estimator)

    @property
    def folder(self) -> Path:
        return self.modules or self._spec_folder

    @property
    def factory_file(self) -> Path | None:
        return self._spec_folder / Path(self.factory.rpartition(":")[0]).expanduser() if self.factory else None

    @property
    def nested(self) -> list[dict[str, Any]]:
        tuned = list(self.tune.values()) if isinstance(self.tune, dict) else []
        return list(nested_models([*self.params.values(), *tuned]))

    @property
    def own_types(self) -> list[str]:
        """The import paths that it names, which are not scikit-learn's."""
        types = [self.type or "", *(model["type"] for model in self.nested)]
        return [path for path in types if "." in path and not path.startswith("sklearn.")]
