"""The checks: each looks for one thing that makes a review's figures misleading, or a model unfit."""

from modelreview.analysis.checks import behaviour, fitting, overlap, population, residuals, target_leak, weak_slice
from modelreview.analysis.checks.check import Check, NotApplicable, require
from modelreview.analysis.checks.evidence import Evidence
from modelreview.core.names import FindingCode
from modelreview.result.findings import CheckOutcome, Finding

CHECKS: dict[FindingCode, Check] = {
    check.code: check
    for check in (
        target_leak.target_leak,
        overlap.duplicate_leak,
        overlap.group_leak,
        overlap.time_leak,
        behaviour.score_inverted,
        behaviour.no_better_than_baseline,
        weak_slice.weak_slice,
        population.drift,
        fitting.overfit,
        behaviour.miscalibrated,
        residuals.residual_pattern,
        population.small_test,
        population.imbalance,
        population.unseen_category,
        fitting.grid_edge,
        fitting.fit_failed,
    )
}
_BY_SEVERITY = ("critical", "warning", "info")


def run_checks(evidence: Evidence) -> tuple[list[Finding], list[CheckOutcome]]:
    findings: list[Finding] = []
    outcomes = []
    for code, check in CHECKS.items():
        words = {name: getattr(check, name) for name in ("code", "title", "detection", "why", "remedy")}
        try:
            require(len(evidence.dataset) or code == "drift", "there are no labelled rows yet")
            found = [
                Finding.model_validate({"code": code, "severity": check.severity, **f}) for f in check.detect(evidence)
            ]
        except NotApplicable as reason:
            outcomes.append(CheckOutcome(status="not_applicable", reason=str(reason), **words))
            continue
        outcomes.append(CheckOutcome(status="found" if found else "passed", **words))
        findings += found
    return sorted(findings, key=lambda finding: _BY_SEVERITY.index(finding.severity)), outcomes
