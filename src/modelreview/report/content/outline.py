"""The whole report as plain blocks: page one, then the sections that apply, with their figures numbered."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import get_args

from modelreview.core.documents import Section as SectionName
from modelreview.report.charts.plot import FULL, HALF
from modelreview.report.content.blocks import (
    Block,
    Chart,
    Figure,
    Heading,
    Notice,
    Pair,
    Panels,
    Section,
    Table,
)
from modelreview.report.content.columns import aligned
from modelreview.report.content.context import Context
from modelreview.report.content.page_one.page import page_one
from modelreview.report.content.page_one.parts import PageOne
from modelreview.result.root import Result


@dataclass(frozen=True)
class Report:
    context: Context
    front: PageOne
    sections: list[Section]
    figures: list[Figure]

    @property
    def charts(self) -> list[Chart]:
        within = (figure.charts if isinstance(figure, Panels) else [figure] for figure in self.figures)
        return [chart for charts in within for chart in charts if isinstance(chart, Chart)]


def section_module(name: SectionName) -> ModuleType:
    return import_module(f"modelreview.report.content.sections.{name}")


def build_report(result: Result) -> Report:
    context = Context(result)
    sections: list[Section] = []
    figures: list[Figure] = []
    tables = itertools.count(1)
    for name in dict.fromkeys(get_args(SectionName) if result.report.sections is None else result.report.sections):
        module = section_module(name)
        if not (blocks := _without_bare_headings(module.blocks(context))):
            continue  # it does not apply
        sections.append(Section(name, module.TITLE, len(sections) + 1, _side_by_side(blocks)))
        for block in blocks:
            if isinstance(block, Figure):
                figures.append(block)
                block.number = len(figures)
            elif isinstance(block, Table):
                block.number, block.rows = next(tables), aligned(block.rows, block.most)
    sections = _without_dead_links(sections)
    return Report(context, page_one(context, sections), sections, figures)


def _without_bare_headings(blocks: Iterable[Block]) -> list[Block]:
    pairs = itertools.pairwise([*blocks, Heading("")])
    return [block for block, after in pairs if not (isinstance(block, Heading) and isinstance(after, Heading))]


def _without_dead_links(sections: list[Section]) -> list[Section]:
    places = {anchor for section in sections for anchor in section.anchors}

    def pruned(block: Block) -> Block:
        if not isinstance(block, Notice):
            return block
        return replace(block, links=[link for link in block.links if link[0] in places])

    return [replace(section, blocks=list(map(pruned, section.blocks))) for section in sections]


def _can_pair(chart: Chart) -> bool:
    return not chart.alone and chart.width != FULL


def _side_by_side(blocks: Iterable[Block]) -> list[Block]:
    laid: list[Block] = []
    for block in blocks:
        before = laid[-1] if laid else None
        if isinstance(block, Chart) and isinstance(before, Chart) and _can_pair(block) and _can_pair(before):
            before.width = block.width = HALF
            laid[-1] = Pair((before, block))
        else:
            laid.append(block)
    return laid
