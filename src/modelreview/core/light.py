"""The light that stands beside a verdict."""

from collections.abc import Collection

from modelreview.core.names import Light, Verdict


def light_of(verdict: Verdict, severities: Collection[str], *, settled: bool) -> Light:
    """`severities` are those of the findings that are not waived. Gates are `settled` if firm and short of `warn`."""
    if verdict == "fail" or "critical" in severities:
        return "red"
    if "warning" in severities or not settled:
        return "amber"
    return "green" if verdict == "pass" else "grey"
