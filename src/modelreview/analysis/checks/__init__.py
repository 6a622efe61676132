"""The checks: each looks for one thing that makes a review's figures misleading, or a model unfit."""

from collections.abc import Iterable
from importlib import import_module

from modelreview.analysis.checks.check import Check, Evidence, Found, NotApplicable, Observed, Untested, require
from modelreview.core.errors import Problem, did_you_mean
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.root import Result
from modelreview.spec.root import Spec

# Every check in these modules is run, and is reported in this order.
_MODULES = (
    *("leaks.target", "leaks.duplicates", "leaks.groups", "leaks.future", "leaks.too_good", "labels", "behaviour"),
    *("weak_slice", "explanations", "drift", "fitting", "calibration", "residuals", "population", "tuning"),
)
CHECKS = {
    check.code: check
    for module in _MODULES
    for check in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(check, Check)
}
_WITHOUT_LABELS = ("drift", "stale-data", "estimated-shortfall")
_BY_SEVERITY = ("critical", "warning", "info")


def waiver_problems(spec: Spec) -> list[Problem]:
    unknown = (code for code in spec.waive if code not in CHECKS)
    return [Problem(f"there is no such key. {did_you_mean(code, CHECKS)}", ("waive", code)) for code in unknown]


def run_checks(evidence: Evidence) -> tuple[list[Finding], list[CheckOutcome]]:
    outcomes = []
    for code, check in CHECKS.items():
        try:
            require(len(evidence.dataset) or code in _WITHOUT_LABELS, "there are no labelled rows yet")
            findings, outcome = check.conclude(check.detect(evidence))
        except NotApplicable as reason:
            findings, outcome = check.conclude([], str(reason))
        evidence.findings.extend(findings)
        outcomes.append(outcome)
    return _worst_first(evidence.findings), outcomes


def with_outcome(result: Result, code: str, *reports: Observed | Untested | Found) -> Result:
    """For a check that is made once the earlier runs are known."""
    findings, outcome = CHECKS[code].conclude(reports)
    checks = [outcome if check.code == code else check for check in result.checks]
    return result.model_copy(update={"findings": _worst_first([*result.findings, *findings]), "checks": checks})


def _worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _BY_SEVERITY.index(finding.severity))
