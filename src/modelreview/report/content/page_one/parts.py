"""What page one holds, and how it is cut to fit on one page."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from modelreview.core.wording import counted
from modelreview.report.content.blocks import Cell
from modelreview.report.content.page_one.headlines import Headline
from modelreview.report.content.page_one.picture import Picture
from modelreview.report.content.page_one.verdict import Banner
from modelreview.report.typeface import line_count, text_width
from modelreview.result.root import Result

# Sizes in pixels, which follow the print stylesheet.
_PAGE = {"a4": 963, "letter": 897}
_TITLES = {"short": (35.1, 41), "medium": (27.3, 32), "long": (20.2, 24)}  # the letters, and a line
_WIDTH = 642
_LINE, _TABLE_LINE, _ROW = 19, 17, 11.5
_MOST_FINDINGS = 5


@dataclass(frozen=True)
class Link:
    anchor: str
    section: str  # its title, for the screen


@dataclass(frozen=True)
class Requirement:
    status: Cell
    rule: str
    observed: str
    link: Link | None
    outcome: str  # the gate's status


@dataclass(frozen=True)
class Attention:
    severity: Cell
    headline: str
    message: str
    link: Link | None


@dataclass(frozen=True)
class PageOne:
    title: str
    byline: str
    banner: Banner
    purpose: str
    story: Sequence[str]
    next_step: str
    conclusion: str  # the reviewer's own
    headlines: Sequence[Headline]
    picture: Picture | None
    requirements: Sequence[Requirement]  # the failed ones first
    attention: Sequence[Attention]
    further_findings: int
    checks: Counter[str]  # by status
    further_requirements: Sequence[Requirement] = ()
    has_room_for_contents: bool = False

    @property
    def title_size(self) -> str:
        fits = (("short", 1), ("medium", 2))
        return next((n for n, most in fits if line_count(self.title, _WIDTH, _TITLES[n][0], "Bold") <= most), "long")

    @property
    def long_headlines(self) -> bool:
        """Whether to leave two lines for every name, so that the figures stand level."""
        return any(text_width(headline.plain, 11.5, "SemiBold") > 148 for headline in self.headlines)

    @property
    def headline_note(self) -> str:
        gauges = [headline.gauge for headline in self.headlines if headline.gauge]
        note = "The band is the 95% confidence interval: where the true figure is likely to lie."
        if all(gauge.low is None for gauge in gauges):
            note = "These figures have no confidence interval."
        return note + " The tick is what guessing scores." * any(gauge.tick is not None for gauge in gauges)

    @property
    def requirements_note(self) -> str:
        statuses = Counter(each.outcome for each in self.further_requirements)
        told = ", ".join(f"{count} {status}" for status, count in statuses.items())
        return f"{counted(statuses.total(), 'more is', 'more are')} under Checks: {told}." if statuses else ""

    @property
    def attention_note(self) -> str:
        counts = (
            (self.further_findings, "further finding is under Checks", "further findings are under Checks"),
            (self.checks["passed"], "check passed", "checks passed"),
            (self.checks["not_applicable"], "check does not apply", "checks do not apply"),
        )
        told = "; ".join(counted(*each) for each in counts if each[0])
        return f"{told}." if told else ""


def fitted(page: PageOne, result: Result, sections: int) -> PageOne:
    room = _PAGE[result.report.paper] - 20 - 24 * bool(result.report.logo)  # 20 to spare, for bold words
    for cut in _ever_shorter(page):
        if (spare := room - _height(cut, narrowed=bool(result.report.logo))) >= 0:
            break
    return replace(cut, has_room_for_contents=spare > 50 + 23.5 * math.ceil(sections / 2))


def _ever_shorter(page: PageOne) -> Iterator[PageOne]:
    """Gives up, in turn: the picture, people's words, later findings' evidence, later findings, later rules."""

    def with_findings(shown: int, in_full: int) -> PageOne:
        kept = [item if at < in_full else replace(item, message="") for at, item in enumerate(page.attention[:shown])]
        further = page.further_findings + len(page.attention) - len(kept)
        return replace(page, picture=None, purpose="", conclusion="", attention=kept, further_findings=further)

    whole = with_findings(_MOST_FINDINGS, _MOST_FINDINGS)
    yield replace(whole, picture=page.picture, purpose=page.purpose, conclusion=page.conclusion)
    yield replace(whole, purpose=page.purpose, conclusion=page.conclusion)
    yield from (with_findings(_MOST_FINDINGS, in_full) for in_full in range(_MOST_FINDINGS, 0, -1))
    yield from (with_findings(shown, 1) for shown in range(_MOST_FINDINGS - 1, 2, -1))
    for shown in range(len(page.requirements), -1, -1):
        rules = page.requirements[: max(shown, 1)]
        cut = with_findings(3 if shown > 3 else 1, 0)
        yield replace(cut, requirements=rules, further_requirements=page.requirements[len(rules) :])


def _height(page: PageOne, *, narrowed: bool) -> float:
    beside_logo = _WIDTH - 166 * narrowed
    size, line = _TITLES[page.title_size]
    height = 172 + line_count(page.title, beside_logo, size, "Bold") * line
    height += line_count(page.byline, beside_logo, 11.5) * 17 + line_count(page.banner.detail, 601, 13) * _LINE
    labelled = [f"What to do next. {text}" for text in (page.purpose, page.next_step, page.conclusion) if text]
    height += sum(line_count(text, _WIDTH, 13) * _LINE + 8 for text in (*page.story, *labelled))
    if page.headlines:
        height += 166 + 17 * page.long_headlines
    if page.picture:
        height += 48 + 23 * len(page.picture.bars)
    if page.requirements:
        height += 72 + 22 * bool(page.further_requirements)
    rows = [max(line_count(each.rule, 332, 11.6), line_count(each.observed, 175, 11.6)) for each in page.requirements]
    rows += [line_count(f"{each.headline} {each.message}", 500, 11.6) for each in page.attention] or [1]
    return height + sum(rows) * _TABLE_LINE + len(rows) * _ROW
