"""Every requirement, every finding with what to do about it, and every check."""

from collections import defaultdict
from datetime import date

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.wording import counted, date_text, listing
from modelreview.report.content.blocks import Blocks, Cell, Column, Heading, Notice, Table, Text
from modelreview.report.content.cells import gate_cell, numeric
from modelreview.report.content.context import Context
from modelreview.report.content.gate_words import doubt_text, observed_text, rule_text
from modelreview.report.content.sections.weaknesses import links_of
from modelreview.report.content.words import sentence, shorten
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.verdict import GateResult

TITLE = "Checks"
_SEVERITIES = {
    "critical": Cell("Critical", tone="fail"),
    "warning": Cell("Warning", tone="warning"),
    "info": Cell("Note", tone="muted"),
}
_OUTCOMES = {
    "found": Cell("! Fault found", tone="warning"),
    "incomplete": Cell("? Incomplete", tone="warning"),
    "waived": Cell("Waived", tone="muted"),
    "passed": Cell("✓ Passed", tone="pass"),
}
_OF_A_KIND = 6


def finding_anchor(index: int) -> str:
    return f"finding-{index + 1}"


def severity_cell(finding: Finding) -> Cell:
    return _SEVERITIES[finding.severity] if finding.waived is None else _OUTCOMES["waived"]


def blocks(context: Context) -> Blocks:
    result = context.result
    if result.gates:
        yield Heading("Requirements", "requirements")
        yield requirements_table(context)
    if result.findings:
        yield Heading("Findings")
        yield from _findings(context)
    if result.checks:
        yield Heading("What was checked")
        yield from _checks(result.checks, {f.code for f in result.findings if f.severity != "info"})


def _checks(checks: list[CheckOutcome], serious: set[str]) -> Blocks:
    rows = [
        [
            _SEVERITIES["info"] if status == "found" and check.code not in serious else outcome,
            Cell(check.title, note=f"A fault: {check.criterion}." if check.criterion else check.detection),
            Cell(" ".join([check.observed, *check.untested]).strip(), tone="small"),
        ]
        for status, outcome in _OUTCOMES.items()
        for check in checks
        if check.status == status
    ]
    if rows:
        columns = [Column("Outcome", 13), Column("What should hold", 50), Column("What was observed")]
        if not any(check.observed for check in checks):  # an older run has none
            columns, rows = [columns[0], Column("What should hold")], [row[:2] for row in rows]
        yield Table("The checks that were made", columns, rows, most=len(rows))
    by_reason = defaultdict(list)
    for check in checks:
        if check.status == "not_applicable":
            by_reason[(check.reason or "no reason was recorded").rstrip(".")].append(check.code.replace("-", " "))
    told = [f"{listing(faults, len(faults))} ({reason})" for reason, faults in by_reason.items()]
    if told:
        yield Text(f"The checks for these faults do not apply: {'; '.join(told)}.", "note")


def requirements_table(context: Context) -> Table:
    gates, metrics = context.result.gates, context.result.metrics
    rows = [
        [
            gate_cell(gate),
            Cell(rule_text(gate, metrics), note=_remarks(context, gate)),
            Cell(observed_text(gate, metrics)),
        ]
        for gate in gates
    ]
    columns = [Column("Result", 12), Column("Rule"), *numeric("Observed", width=30)]
    caption = "A requirement that cannot be computed fails. One is skipped only while its evidence is still to come."
    return Table(
        "Every requirement in the spec", columns, rows, caption * any(g.observed is None for g in gates), len(rows)
    )


def _remarks(context: Context, gate: GateResult) -> str:
    remarks = [
        gate.reason,
        doubt_text(gate, context.result.metrics, context.noun),
        f"missed by {listing(shorten(name, 30) for name in gate.failing)}" if len(gate.failing) > 1 else None,
        f"{counted(gate.skipped_slices, 'slice')} under {SMALLEST_SHOWN} rows, too small to show, tested together"
        if gate.skipped_slices and not gate.untested
        else None,
        f"compared with the review of {date_text(date.fromisoformat(gate.where))}"
        if gate.earlier_run and gate.where
        else None,
    ]
    return " ".join(sentence(remark) for remark in remarks if remark)


def _findings(context: Context) -> Blocks:
    """Findings of one kind stand together, and share one explanation."""
    findings, checks = context.result.findings, {check.code: check for check in context.result.checks}
    for code in dict.fromkeys(finding.code for finding in findings):
        alike = [(index, finding) for index, finding in enumerate(findings) if finding.code == code]
        shown = [item for at, item in enumerate(alike) if at < _OF_A_KIND or item[1].severity == "critical"][:30]
        for index, finding in shown:
            details = [("Why it is accepted", finding.waived)] if finding.waived else []
            if index == shown[-1][0] and code in checks:
                details += [("Why it matters", checks[code].why), ("What to do", checks[code].remedy)]
            mark = severity_cell(finding)
            yield Notice(
                finding_anchor(index),
                mark.text,
                mark.tone,
                code,
                finding.headline,
                finding.message,
                details,
                links_of(context, finding),
            )
        if rest := len(alike) - len(shown):
            yield Text(f"{counted(rest, 'more finding')} of this kind: see result.json.", "note")
