"""What page one holds, and what it gives up, in turn, to fit on one page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from modelreview.core.wording import counted
from modelreview.report.charts.plot import FULL
from modelreview.report.content.blocks import Cell
from modelreview.report.content.links import Link
from modelreview.report.content.page_one.headlines import Headline
from modelreview.report.content.page_one.picture import Picture
from modelreview.report.content.page_one.verdict import Banner
from modelreview.report.typeface import text_width

_MOST_ITEMS = 6
_IN_FULL = 3  # more would push the figures far down
_FEW_RULES = 4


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
    brief: str = ""  # what stays of the message where room is short
    requirement: Requirement | None = None  # the one that it tells of


@dataclass(frozen=True)
class PageOne:
    title: str
    byline: str
    light: str
    banner: Banner
    purpose: str
    story: Sequence[str]
    next_label: str
    next_step: str  # our advice, or the signer's decision in its place
    conclusion: str  # the reviewer's own
    headlines: Sequence[Headline]
    picture: Picture | None
    requirements: Sequence[Requirement]  # the failed ones first
    attention: Sequence[Attention]  # requirements and findings, the gravest first
    evidence: Link | None  # of the verdict
    lesser_findings: int
    checks: Counter[str]  # by status
    further_attention: int = 0
    further_requirements: Sequence[Requirement] = ()
    requirements_title: str = "Requirements"
    has_room_for_contents: bool = False

    @property
    def title_size(self) -> str:
        ems = text_width(self.title, 1, "Bold")
        return "short" if ems <= 18 else "medium" if ems <= 42 else "long"

    @property
    def long_headlines(self) -> bool:
        """Whether to leave two lines for every name, so that the figures stand level."""
        room = FULL / max(len(self.headlines), 1) - 12
        return any(text_width(headline.plain, 11.5, "SemiBold") > room for headline in self.headlines)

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
            (self.further_attention, "more needs attention, under Checks", "more need attention, under Checks"),
            (self.lesser_findings, "lesser finding is under Checks", "lesser findings are under Checks"),
            (self.checks["incomplete"], "check is incomplete", "checks are incomplete"),
            (self.checks["passed"], "check passed", "checks passed"),
            (self.checks["not_applicable"], "check does not apply", "checks do not apply"),
        )
        told = "; ".join(counted(*each) for each in counts if each[0])
        return f"{told}." if told else ""

    def cut(self, shown: int = _MOST_ITEMS, in_full: int = _IN_FULL) -> "PageOne":
        """With only the first items that need attention, and the evidence of only the first of those."""
        kept = [
            item if at < in_full else replace(item, message=item.brief)
            for at, item in enumerate(self.attention[:shown])
        ]
        return replace(self, attention=kept, further_attention=len(self.attention) - len(kept))

    def ever_shorter(self) -> Iterator["PageOne"]:
        """Gives up, in turn: the picture, rules told twice, people's words, evidence, later rules and later items."""
        yield self.cut()
        yield replace(self.cut(), picture=None)
        bare = replace(self, picture=None, purpose="", conclusion="")
        if len(self._untold(_MOST_ITEMS)) < len(self.requirements):
            bare = replace(bare, requirements=self._untold(_MOST_ITEMS), requirements_title="Other requirements")
            yield replace(bare.cut(), purpose=self.purpose, conclusion=self.conclusion)
        rules = bare.requirements

        def with_rules(count: int) -> "PageOne":
            return replace(bare, requirements=rules[:count], further_requirements=rules[count:])

        yield from (with_rules(count).cut() for count in range(min(len(rules), 20), _FEW_RULES, -1))
        yield from (with_rules(_FEW_RULES).cut(in_full=count) for count in range(_IN_FULL, 0, -1))
        yield from (with_rules(count).cut(in_full=1) for count in range(_FEW_RULES - 1, -1, -1))
        for shown in range(_MOST_ITEMS, 0, -1):
            yield replace(bare, requirements=[], further_requirements=self._untold(shown)).cut(shown, 0)

    def _untold(self, shown: int) -> list[Requirement]:
        """The requirements that are not among the first items that need attention."""
        told = [item.requirement for item in self.attention[:shown]]
        return [each for each in self.requirements if each not in told]
