"""What a caller can ask of a run, beside the spec."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Problem
from modelreview.core.names import Format


@dataclass(frozen=True)
class RunOptions:
    out: Path | None = None  # by default reports/<the spec's file stem>
    data: Any = None  # a Path, or a pandas or Polars frame, in place of the spec's source
    overrides: Sequence[str] = ()  # key.path=value
    formats: Sequence[Format] = ("html", "pdf")
    jobs: int | None = None  # by default all cores
    as_of: date | None = None  # by default today
    trust: bool = False
    cache: bool = True
    cluster: str | None = None


def checked_options(**arguments: Any) -> RunOptions:
    """From a Python call, whose arguments no command line has parsed."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(RunOptions).validate_python(arguments)
    except ValidationError as error:
        raise InputError(*(Problem(f"{e['msg']}.", e["loc"][:1]) for e in error.errors())) from error
