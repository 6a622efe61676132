"""What a caller can ask of a run, beside the spec."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from modelreview.core.documents import checked_formats
from modelreview.core.errors import InputError, Problem
from modelreview.core.limits import MAX_DAYS_AHEAD


@dataclass(frozen=True)
class RunOptions:
    out: Path | None = None  # by default reports/<the spec's file stem>
    data: Any = None  # a Path, or a pandas or Polars frame, in place of the spec's source
    overrides: Sequence[str] = ()  # key.path=value
    formats: Sequence[str] = ("html", "pdf")
    jobs: int | None = None  # by default all cores
    as_of: date = field(default_factory=date.today)
    trust: bool = False
    cache: bool = True
    cluster: str | None = None
    save_model: bool = False
    write: bool = True  # without it there is no run folder, no cache and no history

    @property
    def frame(self) -> Any:
        return None if isinstance(self.data, Path | str) else self.data


def checked_options(**arguments: Any) -> RunOptions:
    """From a Python call, whose arguments no command line has parsed."""
    stated = {name: value for name, value in arguments.items() if value is not None}
    try:
        options = TypeAdapter(RunOptions).validate_python(stated)
    except ValidationError as error:
        raise InputError(*(Problem(f"{e['msg']}.", e["loc"][:1]) for e in error.errors())) from error
    if (options.as_of - date.today()).days > MAX_DAYS_AHEAD:
        message = f"{options.as_of} is over a month ahead, and would stay the latest review until then. Check the year."
        raise InputError(Problem(message, place="--as-of"))
    checked_formats(options.formats, "formats")
    return options
