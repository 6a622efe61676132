"""The whole report as plain blocks: page one, then the sections that apply, with their figures numbered."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import get_args

from modelreview.core.documents import Section as SectionName
from modelreview.report.charts.plot import HALF
from modelreview.report.content.blocks import Block, Chart, Diagram, Heading, Notice, Pair, Section, Table
from modelreview.report.content.context import Context
from modelreview.report.content.page_one.page import page_one
from modelreview.report.content.page_one.parts import PageOne, fitted
from modelreview.result.root import Result


@dataclass(frozen=True)
class Report:
    context: Context
    front: PageOne
    sections: list[Section]
    charts: list[Chart]


def build_report(result: Result) -> Report:
    context = Context(result)
    sections: list[Section] = []
    charts: list[Chart] = []
    anchors: dict[str, Section] = {}
    figures, tables = itertools.count(1), itertools.count(1)
    for name in dict.fromkeys(get_args(SectionName) if result.report.sections is None else result.report.sections):
        module = import_module(f"modelreview.report.content.sections.{name}")
        if not (blocks := _without_bare_headings(module.blocks(context))):
            continue  # it does not apply
        anchors[name] = section = Section(name, module.TITLE, len(sections) + 1, _side_by_side(blocks))
        sections.append(section)
        charts += [block for block in blocks if isinstance(block, Chart)]
        for block in blocks:
            if isinstance(block, Chart | Diagram | Table):
                block.number = next(tables if isinstance(block, Table) else figures)
            if isinstance(block, Heading | Notice | Table) and block.anchor:
                anchors[block.anchor] = section
    return Report(context, fitted(page_one(context, anchors), result, len(sections)), sections, charts)


def _without_bare_headings(blocks: Iterable[Block]) -> list[Block]:
    pairs = itertools.pairwise([*blocks, Heading("")])
    return [block for block, after in pairs if not (isinstance(block, Heading) and isinstance(after, Heading))]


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
