"""Rewrites the tables in the docs that come from the code. Run it after changing a key, a metric or a check."""

import re
from pathlib import Path

from modelreview.analysis.checks import CHECKS
from modelreview.metrics.table import METRICS, USUAL
from modelreview.spec.data import Data, Labels, Reading, SideFile, Sql
from modelreview.spec.gates import KINDS
from modelreview.spec.grouping import CutColumn, Fairness, Grades
from modelreview.spec.models import Model, Preprocess, Range, Search
from modelreview.spec.presentation import About, Issue, Report
from modelreview.spec.protocol import CrossValidation, Split, ThresholdRule
from modelreview.spec.requirements import CustomMetric, Waiver
from modelreview.spec.root import Diagnostics, Spec

DOCS = Path(__file__).resolve().parent
SECTIONS = {
    "Top level": Spec,
    "`about`": About,
    "An entry of `about.issues`": Issue,
    "`data`": Data,
    "Reading keys, for `data`, `data.labels` and `reference`": Reading,
    "`reference` and `data.labels`": SideFile,
    "`data.labels` alone": Labels,
    "`sql`": Sql,
    "`split`": Split,
    "`cv`": CrossValidation,
    "`models.<name>`": Model,
    "`models.<name>.preprocess`": Preprocess,
    "A range in `tune`": Range,
    "`models.<name>.search`": Search,
    "`diagnostics`": Diagnostics,
    "`threshold`, as a rule": ThresholdRule,
    "A slice with its own cut-points": CutColumn,
    "`grades`": Grades,
    "`fairness`": Fairness,
    "A domain metric in `metrics`": CustomMetric,
    **{f"A gate with {' or '.join(f'`{mark}`' for mark in kind.marks)}": kind for kind in reversed(KINDS)},
    "`waive.<code>`": Waiver,
    "`report`": Report,
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def choices(schema):
    return [
        *schema.get("enum", []),
        *(c for part in (*schema.get("anyOf", []), schema.get("items")) if part for c in choices(part)),
    ]


def key_rows(section):
    for name, schema in section.model_json_schema()["properties"].items():
        if name in section.__annotations__ or section in KINDS:
            default = "required" if section.model_fields[name].is_required() else schema.get("default")
            shown = (
                "" if default in (None, [], {}) else str(default).lower() if isinstance(default, bool) else str(default)
            )
            listed = ", ".join(f"`{choice}`" for choice in choices(schema))
            yield f"`{name}`", shown, schema["description"] + (f" Values: {listed}." if listed else "")


def keys():
    return "\n\n".join(
        f"### {title}\n\n{table(['Key', 'Default', 'Meaning'], key_rows(section))}"
        for title, section in SECTIONS.items()
    )


def metrics():
    def tasks(metric):
        return ", ".join(f"**{task}**" if metric.name in USUAL[task] else task for task in metric.tasks)

    rows = [(f"`{m.name}`", tasks(m), m.better_when, m.description) for m in METRICS.values()]
    return table(["Metric", "Tasks", "Better", "Meaning"], rows)


def checks():
    return "\n\n".join(f"### `{c.code}` ({c.severity})\n\n{c.detection}\n\n{c.why} {c.remedy}" for c in CHECKS.values())


def regenerated():
    """Each page with its generated part as it should be."""
    for name, part in {"spec.md": keys, "metrics.md": metrics, "checks.md": checks}.items():
        before, _, after = re.split(
            r"(?s)(?<=<!-- generated -->\n)(.*)(?=<!-- end -->)", (DOCS / name).read_text(encoding="utf-8")
        )
        yield DOCS / name, f"{before}{part()}\n{after}"


if __name__ == "__main__":
    for path, text in list(regenerated()):
        path.write_text(text, encoding="utf-8")
