"""Page one's parts, cut to what fits on one page."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modelreview.core.names import BASELINE, CROSSED
from modelreview.render.blocks import Cell, Gauge, Section
from modelreview.render.cells import STATUS, ends_of, gauge
from modelreview.render.front.story import story
from modelreview.render.front.verdict import Banner, banner, next_step
from modelreview.render.gate_words import observed_text, rule_text, sliced_by
from modelreview.render.numbers import (
    counted,
    date_text,
    decimals_for,
    interval_text,
    point_text,
    share_text,
    value_text,
)
from modelreview.render.sections.checks import finding_anchor, severity_cell
from modelreview.render.sections.slices import slices_anchor
from modelreview.render.subject import Subject, direction
from modelreview.render.words import breadth, capital, plain, shorten
from modelreview.result.findings import Finding
from modelreview.result.verdict import GateResult

_EVIDENCE = {
    "overfit": "models",
    "no-better-than-baseline": "models",
    "grid-edge": "tuning",
    "miscalibrated": "calibration",
    "residual-pattern": "regression",
    "drift": "drift",
}
_SHORT_TITLE = 34
# Heights in pixels, which follow the print stylesheet.
_PAGE = {"a4": 965, "letter": 897}
_LINE, _TABLE_LINE, _ROW, _LIST = 19, 16.5, 11, 72


@dataclass(frozen=True)
class Link:
    anchor: str
    section: str  # its title, for the screen


@dataclass(frozen=True)
class Headline:
    metric: str
    plain: str
    label: str
    value: str
    gauge: Gauge | None
    interval: str
    beside: str


@dataclass(frozen=True)
class Requirement:
    status: Cell
    rule: str
    observed: str
    link: Link | None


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
    story: Sequence[str]
    next_step: str
    headlines: Sequence[Headline]
    headline_note: str
    requirements: Sequence[Requirement]
    requirements_note: str
    attention: Sequence[Attention]
    attention_note: str

    @property
    def long_title(self) -> bool:
        return breadth(self.title) > _SHORT_TITLE


def page_one(subject: Subject, anchors: Mapping[str, Section], *, whole: bool = False) -> PageOne:
    """With `whole`, nothing is left out for want of room."""
    result = subject.result
    title, byline, told, verdict, step = (
        result.title,
        _byline(subject),
        story(subject),
        banner(subject),
        next_step(subject),
    )
    headlines = [_headline(subject, metric) for metric in subject.headline_metrics()]
    gates = sorted(result.gates, key=lambda gate: ("fail", "pass", "skipped").index(gate.status))
    requirements = [_requirement(subject, gate, anchors) for gate in gates]
    attention = [
        _attention(subject, index, finding, anchors)
        for index, finding in enumerate(result.findings)
        if finding.severity == "critical" or (finding.severity == "warning" and finding.waived is None)
    ]
    room = (
        math.inf if whole else _PAGE[result.report.paper] - 172 - 160 * bool(headlines) - 12 * bool(result.report.logo)
    )
    room -= _lines(title, 30) * 41 if breadth(title) <= _SHORT_TITLE else _lines(title, 44) * 28
    room -= _lines(byline, 112) * 17 + _lines(verdict.detail, 90) * _LINE + _lines(step + " " * 18, 98) * _LINE
    room -= sum(_lines(plain(paragraph), 98) * _LINE + 7 for paragraph in told)
    shown_rules, shown_findings = _fitted(requirements, attention, room)
    return PageOne(
        title,
        byline,
        verdict,
        told,
        step,
        headlines,
        _headline_note(headlines),
        shown_rules,
        _left_out_rules(gates[len(shown_rules) :]),
        shown_findings,
        _other_checks(subject, len(attention) - len(shown_findings), len(attention)),
    )


def _lines(text: str, letters: int) -> int:
    return math.ceil(breadth(text) / letters)


def _fitted(
    rules: list[Requirement], findings: list[Attention], room: float
) -> tuple[list[Requirement], list[Attention]]:
    """Gives up, in turn: the later findings' evidence, the later findings, and the later rules."""

    def too_tall() -> bool:
        lines = [max(_lines(rule.rule, 62), _lines(rule.observed, 24)) for rule in rules]
        lines += [_lines(f"{item.headline} {item.message}", 86) for item in findings]
        return sum(lines) * _TABLE_LINE + len(lines) * _ROW + _LIST * (1.2 * bool(rules) + 1) > room

    rules, findings = list(rules), findings[: None if math.isinf(room) else 5]
    for index in reversed(range(1, len(findings))):
        if too_tall():
            item = findings[index]
            findings[index] = Attention(item.severity, item.headline, "", item.link)
    while too_tall() and len(findings) > 2:
        findings.pop()
    if too_tall():
        findings = [Attention(item.severity, item.headline, "", item.link) for item in findings]
    while too_tall() and len(rules) > 1:
        rules.pop()
    return rules, findings


def _byline(subject: Subject) -> str:
    result, rows = subject.result, subject.many(subject.row_count)
    if not subject.measured and result.data.unlabelled:
        basis = f"{subject.many(result.data.unlabelled)} with no outcome yet"
    elif result.task == "clustering":
        basis = rows
    elif subject.part != "test":
        basis = f"{'Cross-validated' if subject.part == 'cv' else 'Validated'} on {rows}"
    else:
        basis = f"Tested on {rows}" + " kept back from training" * (subject.model.origin.source == "trained")
    if subject.weighted:
        basis += f", weighted by {shorten(result.data.roles['weight'], 30)}"
    owner = result.about.owner and f"Owner: {shorten(result.about.owner, 80)}"
    return " · ".join(filter(None, [f"As of {date_text(result.as_of)}", owner, basis]))


def _headline(subject: Subject, metric: str) -> Headline:
    info, figure = subject.result.metrics[metric], subject.figure(metric)
    tick = subject.figure(metric, BASELINE).value
    beside = "" if tick is None else f"Baseline {value_text(tick, info, decimals_for(figure, info))}"
    if metric == "precision" and (tick := subject.positive_rate) is not None:
        beside = f"At random {share_text(tick)}"
    ends = ends_of([figure], tick, 0, 1 if info.highest == 1 else None)
    label = "" if info.label == info.plain else info.label
    if info.better != "higher" or not label:
        hint = direction(info).replace("nearer to 0 is better", "0 is best")
        label = f"{label}, {hint}" if 0 < len(label) < 8 else label if info.percent and label else capital(hint)
    drawn = gauge(figure, info, tick, ends)
    return Headline(
        metric, shorten(info.plain, 30), label, point_text(figure, info), drawn, interval_text(figure, info), beside
    )


def _headline_note(headlines: Sequence[Headline]) -> str:
    gauges = [headline.gauge for headline in headlines if headline.gauge]
    notes = ["The band is the 95% confidence interval: where the true figure is likely to lie."]
    if all(each.low is None for each in gauges):
        notes = ["These figures have no confidence interval."]
    if any(each.tick is not None for each in gauges):
        notes.append("The tick is what guessing scores.")
    return " ".join(notes)


def _link(anchors: Mapping[str, Section], *wanted: str) -> Link | None:
    """To the first of these places that the report has."""
    return next((Link(anchor, anchors[anchor].title) for anchor in wanted if anchor in anchors), None)


def _requirement(subject: Subject, gate: GateResult, anchors: Mapping[str, Section]) -> Requirement:
    rule, metrics = gate.rule, subject.result.metrics
    if rule.get("drift"):
        place = "drift"
    elif rule.get("max_decline") is not None:
        place = "history"
    else:
        place = (
            slices_anchor(subject, sliced_by(gate)) if sliced_by(gate) else "lead" if rule.get("beats") else "figures"
        )
    link = _link(anchors, place if gate.observed is not None else "requirements", "requirements", "checks")
    brief = gate.model_copy(update={"where": gate.where and shorten(gate.where, 36)})
    return Requirement(STATUS[gate.status], rule_text(gate, metrics), observed_text(brief, metrics), link)


def _attention(subject: Subject, index: int, finding: Finding, anchors: Mapping[str, Section]) -> Attention:
    place = _EVIDENCE.get(finding.code, "")
    if finding.code == "weak-slice":
        place = slices_anchor(subject, CROSSED.join(finding.columns))
    message = finding.message if finding.waived is None else f"Accepted: {finding.waived}"
    return Attention(severity_cell(finding), finding.headline, message, _link(anchors, place, finding_anchor(index)))


def _left_out_rules(gates: Sequence[GateResult]) -> str:
    if not gates:
        return ""
    statuses = Counter(gate.status for gate in gates)
    words = {"fail": "failed", "pass": "passed", "skipped": "skipped"}
    return f"Not shown here: {', '.join(f'{count} {words[status]}' for status, count in statuses.items())}. See Checks."


def _other_checks(subject: Subject, left_out: int, pressing: int) -> str:
    statuses = Counter(check.status for check in subject.result.checks)
    others = len(subject.result.findings) - pressing + left_out
    parts = [
        f"{counted(others, 'further finding is', 'further findings are')} under Checks" if others else "",
        f"{counted(statuses['passed'], 'check')} passed" if statuses["passed"] else "",
        f"{counted(statuses['not_applicable'], 'does', 'do')} not apply" if statuses["not_applicable"] else "",
    ]
    return "; ".join(filter(None, parts)) + "." * any(parts)
