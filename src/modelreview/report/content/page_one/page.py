"""Page one in full, with each requirement and finding linked to its evidence."""

from collections import Counter
from collections.abc import Mapping

from modelreview.core.names import CROSSED
from modelreview.core.wording import date_text
from modelreview.report.content.blocks import Section
from modelreview.report.content.cells import STATUS
from modelreview.report.content.context import Context
from modelreview.report.content.gate_words import observed_text, rule_text
from modelreview.report.content.page_one.headlines import headline
from modelreview.report.content.page_one.parts import Attention, Link, PageOne, Requirement
from modelreview.report.content.page_one.picture import picture
from modelreview.report.content.page_one.story import story
from modelreview.report.content.page_one.verdict import banner, next_step
from modelreview.report.content.rich import from_markdown
from modelreview.report.content.sections.checks import finding_anchor, severity_cell
from modelreview.report.content.sections.slices import slices_anchor
from modelreview.report.content.words import shorten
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


def page_one(context: Context, anchors: Mapping[str, Section]) -> PageOne:
    result = context.result
    gates = sorted(result.gates, key=lambda gate: ("fail", "pass", "skipped").index(gate.status))
    # A waived critical finding stays in sight, since the verdict rests on its waiver.
    attention = [
        _attention(context, index, finding, anchors)
        for index, finding in sorted(enumerate(result.findings), key=lambda pair: pair[1].waived is not None)
        if finding.severity == "critical" or (finding.severity == "warning" and finding.waived is None)
    ]
    verdict = banner(context)
    return PageOne(
        title=result.title,
        byline=_byline(context),
        banner=verdict,
        purpose=_if_brief(result.about.objective),
        story=story(context, shift_told=verdict.tells_shift),
        next_step=next_step(context),
        conclusion=_if_brief(result.about.conclusion),
        headlines=[headline(context, metric) for metric in context.headline_metrics()],
        picture=picture(context),
        requirements=[_requirement(context, gate, anchors) for gate in gates],
        attention=attention,
        further_findings=len(result.findings) - len(attention),
        checks=Counter(check.status for check in result.checks),
    )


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
    return " · ".join(filter(None, [f"As of {date_text(result.as_of)}", owner, basis]))


def _link(anchors: Mapping[str, Section], *wanted: str) -> Link | None:
    """To the first of these places that the report has."""
    return next((Link(anchor, anchors[anchor].title) for anchor in wanted if anchor in anchors), None)


def _requirement(context: Context, gate: GateResult, anchors: Mapping[str, Section]) -> Requirement:
    rule, metrics = gate.rule, context.result.metrics
    place = slices_anchor(context, rule.slicing) if rule.slicing else rule.evidence
    link = _link(anchors, place if gate.observed is not None else "requirements", "requirements", "checks")
    return Requirement(
        STATUS[gate.status], rule_text(gate, metrics), observed_text(gate, metrics, most=36), link, gate.status
    )


def _attention(context: Context, index: int, finding: Finding, anchors: Mapping[str, Section]) -> Attention:
    place = _EVIDENCE.get(finding.code, "")
    if finding.code == "weak-slice":
        place = slices_anchor(context, CROSSED.join(finding.columns))
    message = finding.message if finding.waived is None else f"Accepted: {finding.waived}"
    return Attention(severity_cell(finding), finding.headline, message, _link(anchors, place, finding_anchor(index)))
