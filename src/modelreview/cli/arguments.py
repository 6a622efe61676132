"""The arguments and options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from modelreview.core.documents import FORMATS, NO_DOCUMENT, checked_formats


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise BadParameter(f"'{text}' is not a date. Write it as year-month-day, such as 2025-09-30.") from error


SpecFile = Annotated[Path, Argument(metavar="SPEC", help="The YAML spec.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder: reports/<spec>/<time stamp>.")]
Data = Annotated[Path | None, Option("--data", metavar="FILE", help="Use this file in place of the spec's data.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY.PATH=VALUE", help="Change a key of the spec. Can be repeated.")
]
Formats = Annotated[
    list[str] | None,
    Option(
        "--format",
        metavar="LIST",
        help=f"Any of {', '.join(FORMATS)}, or {NO_DOCUMENT} for no document. [default: html,pdf]",
    ),
]
AsOf = Annotated[
    date | None,
    Option("--as-of", metavar="DATE", parser=_date, help="The review's date, as YYYY-MM-DD. [default: today]"),
]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", min=1, help="Cores to use; by default all.")]
Trust = Annotated[bool, Option("--trust", help="Allow the spec to run Python files, pickles and other packages.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings, errors and a red or amber verdict.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
# `execute` reads this from the arguments, so that it also covers a fault before any command starts.
Debug = Annotated[bool, Option("--debug", help="Show the traceback of an error.")]


def listed_formats(stated: list[str] | None) -> list[str]:
    names = [name.strip().lower() for names in stated or ["html,pdf"] for name in names.split(",")]
    return checked_formats(names, "--format")
