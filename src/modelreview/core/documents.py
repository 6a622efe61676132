"""The report's sections and formats. They stand here so that the spec, the options and the store need not load it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from modelreview.core.errors import InputError, Problem, did_you_mean

# In their usual order. Each is a module of report/content/sections, with a `TITLE` and a function `blocks`.
Section = Literal[
    "purpose",
    "data",
    "method",
    "models",
    "tuning",
    "samples",
    "backtest",
    "classification",
    "regression",
    "clustering",
    "slices",
    "fairness",
    "weaknesses",
    "drivers",
    "over_time",
    "checks",
    "sign_off",
    "record",
]
EngineName = Literal["pages", "charts", "typesetter"]


class Format(NamedTuple):
    file: str  # in a run's folder
    latest: str | None = None  # its copy beside the runs
    engines: tuple[EngineName, ...] = ()
    needs: str | None = None  # a module that comes with the extra of the format's name


# Each is a module of report/formats, with a function `write`.
FORMATS = {
    "html": Format("report.html", "latest.html", ("pages",)),
    "pdf": Format("report.pdf", "latest.pdf", ("charts", "typesetter")),
    "md": Format("report.md", "latest.md"),
    "xlsx": Format("report.xlsx", needs="xlsxwriter"),
    "junit": Format("junit.xml", "latest.xml"),
    "docx": Format("report.docx", "latest.docx", ("charts",), needs="docx"),
    "figures": Format("figures", engines=("charts",)),
}
NO_DOCUMENT = "json"


def checked_formats(names: Iterable[str], place: str) -> list[str]:
    names, known = list(names), [*FORMATS, NO_DOCUMENT]
    for name in names:
        if name not in known:
            raise InputError(Problem(f"there is no format '{name}'. {did_you_mean(name, known)}", place=place))
    return names
