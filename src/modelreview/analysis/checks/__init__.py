"""The checks: each looks for one thing that makes a review's figures misleading, or a model unfit."""

from importlib import import_module

from modelreview.analysis.checks.check import Check, Evidence, NotApplicable, require
from modelreview.core.errors import Problem, did_you_mean
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.spec.root import Spec

# Every check in these modules is run, and is reported in this order.
_MODULES = (
    *("target_leak", "overlap", "behaviour", "weak_slice", "drift"),
    *("fitting", "calibration", "residuals", "population", "tuning"),
)
CHECKS = {
    check.code: check
    for module in _MODULES
    for check in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(check, Check)
}
_BY_SEVERITY = ("critical", "warning", "info")


def waiver_problems(spec: Spec) -> list[Problem]:
    unknown = (code for code in spec.waive if code not in CHECKS)
    return [Problem(f"there is no such key. {did_you_mean(code, CHECKS)}", ("waive", code)) for code in unknown]


def run_checks(evidence: Evidence) -> tuple[list[Finding], list[CheckOutcome]]:
    findings: list[Finding] = []
    outcomes = []
    for code, check in CHECKS.items():
        found, reason = [], None
        try:
            require(len(evidence.dataset) or code == "drift", "there are no labelled rows yet")
            found = list(check.detect(evidence))
        except NotApplicable as error:
            reason = str(error)
        findings += [Finding(**vars(f) | {"code": code, "severity": f.severity or check.severity}) for f in found]
        outcomes.append(
            CheckOutcome(
                code=code,
                status="not_applicable" if reason else "found" if found else "passed",
                title=check.title,
                detection=check.detection,
                why=check.why,
                remedy=check.remedy,
                reason=reason,
            )
        )
    return sorted(findings, key=lambda finding: _BY_SEVERITY.index(finding.severity)), outcomes
