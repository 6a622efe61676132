"""Findings that the spec accepts."""

from collections.abc import Mapping

from modelreview.result.findings import Finding
from modelreview.result.root import Result
from modelreview.spec.requirements import Waiver


def with_waivers(result: Result, waivers: Mapping[str, Waiver]) -> Result:
    findings = [
        finding.model_copy(update={"waived": waiver.reason})
        if (waiver := waivers.get(finding.code)) and _covers(waiver, finding)
        else finding
        for finding in result.findings
    ]
    standing = {finding.code for finding in findings if finding.waived is None}
    accepted = {finding.code for finding in findings} - standing
    checks = [
        check.model_copy(update={"status": "waived"}) if check.code in accepted else check for check in result.checks
    ]
    return result.model_copy(update={"findings": findings, "checks": checks})


def _covers(waiver: Waiver, finding: Finding) -> bool:
    """A waiver for one column must not hide a finding that is also about another."""
    if waiver.columns is None:
        return True
    listed = {column.strip().casefold() for column in waiver.columns}
    return bool(finding.columns) and all(column.strip().casefold() in listed for column in finding.columns)
