"""The whole report as plain blocks: page one, then the sections that apply, with their figures numbered."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from modelreview.core import names
from modelreview.report.charts.plot import HALF
from modelreview.report.content.blocks import Block, Blocks, Chart, Diagram, Heading, Notice, Pair, Section, Table
from modelreview.report.content.context import Subject
from modelreview.report.content.page_one.page import page_one
from modelreview.report.content.page_one.parts import PageOne, fitted
from modelreview.report.content.sections import (
    checks,
    classification,
    clustering,
    data,
    drivers,
    method,
    models,
    over_time,
    purpose,
    record,
    regression,
    slices,
    tuning,
)
from modelreview.result.root import Result

# A section that yields nothing does not apply.
SECTIONS: dict[names.Section, tuple[str, Callable[[Subject], Blocks]]] = {
    "purpose": ("Purpose", purpose.blocks),
    "data": ("Data", data.blocks),
    "method": ("Method", method.blocks),
    "models": ("Models compared", models.blocks),
    "tuning": ("Tuning", tuning.blocks),
    "classification": ("Classification", classification.blocks),
    "regression": ("Regression", regression.blocks),
    "clustering": ("Clustering", clustering.blocks),
    "slices": ("Slices", slices.blocks),
    "drivers": ("Drivers", drivers.blocks),
    "over_time": ("Over time", over_time.blocks),
    "checks": ("Checks", checks.blocks),
    "record": ("Record", record.blocks),
}


@dataclass(frozen=True)
class Report:
    subject: Subject
    front: PageOne
    sections: list[Section]
    charts: list[Chart]


def build_report(result: Result) -> Report:
    subject = Subject(result)
    sections: list[Section] = []
    charts: list[Chart] = []
    anchors: dict[str, Section] = {}
    figures, tables = itertools.count(1), itertools.count(1)
    for name in dict.fromkeys(SECTIONS if result.report.sections is None else result.report.sections):
        title, build = SECTIONS[name]
        if not (blocks := list(build(subject))):
            continue
        anchors[name] = section = Section(name, title, len(sections) + 1, _side_by_side(blocks))
        sections.append(section)
        charts += [block for block in blocks if isinstance(block, Chart)]
        for block in blocks:
            if isinstance(block, Chart | Diagram | Table):
                block.number = next(tables if isinstance(block, Table) else figures)
            if isinstance(block, Heading | Notice | Table) and block.anchor:
                anchors[block.anchor] = section
    return Report(subject, fitted(page_one(subject, anchors), result, len(sections)), sections, charts)


def _side_by_side(blocks: Iterable[Block]) -> list[Block]:
    laid: list[Block] = []
    for block in blocks:
        before = laid[-1] if laid else None
        if isinstance(block, Chart) and isinstance(before, Chart) and not (block.alone or before.alone):
            before.width = block.width = HALF
            laid[-1] = Pair((before, block))
        else:
            laid.append(block)
    return laid
