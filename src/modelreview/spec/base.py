"""The field types that the spec's sections share."""

import ast
import inspect
import os
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    model_validator,
)


def _describe(schema: dict[str, Any], section: type[BaseModel]) -> None:
    """pydantic's `use_attribute_docstrings` would parse every section's source at the start of every command."""
    for owner in reversed([each for each in section.__mro__ if issubclass(each, Keys)]):
        (definition,) = cast(list[ast.ClassDef], ast.parse(inspect.getsource(owner)).body)
        for statement, after in pairwise(definition.body):
            match statement, after:
                case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(words))):
                    if listed := schema["properties"].get(section.model_fields[key].alias or key):
                        listed["description"] = inspect.cleandoc(words)


class Keys(BaseModel):
    """A mapping in the spec. A docstring under a key is its description in the schema and the reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=_describe, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, stated: Any) -> Any:
        """A key with nothing after it is as good as absent."""
        if not isinstance(stated, dict):
            return stated
        return {key: value for key, value in stated.items() if value is not None or key not in cls.model_fields}


class SourceInt(int):
    """A number from YAML that remembers its spelling, because `007` may be a label."""

    text: str


class SourceFloat(float):
    text: str


def as_text(value: Any) -> Any:
    if isinstance(value, SourceInt | SourceFloat):
        return value.text
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def as_plain(value: Any) -> Any:
    """The value as an estimator should get it, without the memory of its spelling."""
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_plain(item) for item in value]
    if isinstance(value, SourceInt):
        return int(value)
    return float(value) if isinstance(value, SourceFloat) else value


def _no_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {as_text(value)}")
    return value


def _beside_spec(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path())
    return Path(os.path.abspath(folder / path.expanduser()))  # noqa: PTH100 - a link keeps its own name


def written_path(path: Path, info: SerializationInfo) -> str:
    """Relative to the context's `folder`; without one the bare name, which is safe to pass on."""
    folder = (info.context or {}).get("folder")
    return seen_from(folder, path) if folder else path.name


def seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return path.as_posix()


Text = Annotated[str, BeforeValidator(as_text, json_schema_input_type=str | float | bool)]
Plain = Annotated[Any, BeforeValidator(as_plain)]
Number = Annotated[float, BeforeValidator(_no_truth_value)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_no_truth_value)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_no_truth_value)]
SpecPath = Annotated[
    Path, BeforeValidator(as_text), AfterValidator(_beside_spec), PlainSerializer(written_path, return_type=str)
]
