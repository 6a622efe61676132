"""Page one in full, with each requirement and finding linked to its evidence."""

from collections import Counter
from collections.abc import Sequence

from modelreview.core.names import CROSSED
from modelreview.core.wording import date_text
from modelreview.report.content.blocks import Cell, Section
from modelreview.report.content.cells import gate_cell
from modelreview.report.content.context import Context
from modelreview.report.content.gate_words import doubt_text, observed_text, rule_text, standing_of
from modelreview.report.content.links import Link, link_to
from modelreview.report.content.page_one.headlines import headlines
from modelreview.report.content.page_one.parts import Attention, PageOne, Requirement
from modelreview.report.content.page_one.picture import picture
from modelreview.report.content.page_one.story import story
from modelreview.report.content.page_one.verdict import banner, next_step, topic_of
from modelreview.report.content.rich import from_markdown
from modelreview.report.content.sections.checks import finding_anchor, severity_cell
from modelreview.report.content.sections.fairness import fairness_anchor
from modelreview.report.content.sections.sign_off import decision_text, model_identity, overdue_text
from modelreview.report.content.sections.slices import slices_anchor
from modelreview.report.content.words import sentence, shorten
from modelreview.result.findings import Finding
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BacktestGate, GapGate

_GRAVITY = ("fail", "warning", "muted")


def page_one(context: Context, sections: Sequence[Section]) -> PageOne:
    result = context.result
    gates = sorted(result.gates, key=lambda gate: (gate.status != "fail", not gate.needs_attention))
    requirements = [_requirement(context, gate, sections) for gate in gates]
    # A waived critical finding stays in sight, since the verdict rests on its waiver.
    findings = [
        _finding(context, index, finding, sections)
        for index, finding in enumerate(result.findings)
        if finding.severity == "critical" or (finding.severity == "warning" and finding.waived is None)
    ]
    concerns = [_concern(context, *pair) for pair in zip(gates, requirements, strict=True) if pair[0].needs_attention]
    late = overdue_text(result)
    overdue = [Attention(Cell("Overdue", tone="warning"), late, "", link_to(sections, ["issues"]))] if late else []
    # A critical finding comes first, since it puts every figure in doubt. An overdue issue leads the
    # warnings, since it is not among the checks, to which page one sends the reader for the rest.
    attention = sorted([*overdue, *findings, *concerns], key=lambda item: _GRAVITY.index(item.severity.tone))
    verdict = banner(context)
    return PageOne(
        title=result.title,
        byline=_byline(context),
        light=result.light,
        banner=verdict,
        purpose=_if_brief(result.about.objective),
        story=story(context, shift_told=verdict.tells_shift),
        next_label="Reviewer’s decision" if result.about.decision else "What to do next",
        next_step=decision_text(result) or next_step(context),
        conclusion=_if_brief(result.about.conclusion),
        headlines=headlines(context),
        picture=picture(context),
        requirements=requirements,
        attention=attention,
        evidence=attention[0].link if attention else link_to(sections, ("requirements", "models", "checks")),
        lesser_findings=len(result.findings) - len(findings),
        checks=Counter(check.status for check in result.checks),
    )


def _concern(context: Context, gate: GateResult, requirement: Requirement) -> Attention:
    metrics = context.result.metrics
    standing = Cell(standing_of(gate), tone="fail" if gate.status == "fail" else "warning")
    # What happened comes first: a rule in bold would read as a finding that it holds.
    joint = (" between" if isinstance(gate.rule, GapGate) else " in") if gate.where and not gate.earlier_run else ":"
    headline = sentence(f"{topic_of(context, gate)}{joint} {requirement.observed}")
    parts = (f"Required: {requirement.rule}", gate.reason, doubt_text(gate, metrics, context.noun))
    told = [sentence(part) for part in parts if part]
    return Attention(standing, headline, " ".join(told), requirement.link, brief=told[0], requirement=requirement)


def _if_brief(written: str | None) -> str:
    """People's words are never cut: a longer text is left to the Purpose section."""
    return str(from_markdown(written)) if written and len(written) < 300 and "\n" not in written.strip() else ""


def _byline(context: Context) -> str:
    result, rows = context.result, context.many(context.row_count)
    if not context.measured and result.data.unlabelled:
        basis = f"{context.many(result.data.unlabelled)} with no outcome yet"
    elif result.task == "clustering":
        basis = rows
    elif context.part != "test":
        basis = f"{'Cross-validated' if context.part == 'cv' else 'Validated'} on {rows}"
    else:
        basis = f"Tested on {rows}" + " kept back from training" * (context.model.origin.source == "trained")
    if context.weighted:
        basis += f", weighted by {shorten(result.data.roles['weight'], 30)}"
    if context.measured and result.data.unlabelled:
        basis += f"; {result.data.unlabelled:,} with no outcome left out"
    owner = result.about.owner and f"Owner: {shorten(result.about.owner, 80)}"
    return " · ".join(filter(None, [model_identity(result), f"As of {date_text(result.as_of)}", owner, basis]))


def _requirement(context: Context, gate: GateResult, sections: Sequence[Section]) -> Requirement:
    status, metrics = gate_cell(gate), context.result.metrics
    link = _evidence(context, gate, sections, status) if gate.observed is not None else None
    link = link or link_to(sections, ("requirements", "checks"), [rule_text(gate, metrics)], _mark(status))
    return Requirement(status, rule_text(gate, metrics), observed_text(gate, metrics, most=36), link, gate.status)


def _evidence(context: Context, gate: GateResult, sections: Sequence[Section], status: Cell) -> Link | None:
    rule, info = gate.rule, context.result.metrics.get(gate.rule.metric or "")
    place, rows = rule.evidence, [gate.where or rule.rival or (info.label if info else "")]
    if isinstance(rule, GapGate):
        return link_to(sections, ("gaps", slices_anchor(context, rule.slicing)), [rule.slicing], _mark(status))
    if isinstance(rule, BacktestGate):
        rows = [gate.where or "All"]
    elif rule.metric == "impact_ratio":
        place = fairness_anchor(context, rule.slicing)
    elif rule.slicing:
        place = slices_anchor(context, rule.slicing)
    elif gate.earlier_run:
        rows = [date_text(context.result.as_of)]
    return link_to(sections, [place], rows, _mark(status))


def _finding(context: Context, index: int, finding: Finding, sections: Sequence[Section]) -> Attention:
    place, severity = finding.evidence, severity_cell(finding)
    if place == "slices":
        place = slices_anchor(context, CROSSED.join(finding.columns))
    link = link_to(sections, [place], [finding.row], _mark(severity)) or link_to(sections, [finding_anchor(index)])
    message = finding.message if finding.waived is None else f"Accepted: {finding.waived}"
    return Attention(severity, finding.headline, message, link)


def _mark(status: Cell) -> str:
    return status.tone if status.tone in ("fail", "warning") else ""
