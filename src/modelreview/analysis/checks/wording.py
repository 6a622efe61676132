"""Figures and lists inside a finding's sentences."""

from collections.abc import Sequence

from modelreview.core.estimate import Estimate
from modelreview.metrics.definition import Metric


def number(value: float) -> str:
    text = f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:#.3g}".removesuffix(".")
    return text.replace("-", "−", 1) if value < 0 else text


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def value_of(metric: Metric, value: float) -> str:
    return percent(value) if metric.percent else number(value)


def with_interval(metric: Metric, figure: Estimate) -> str:
    assert figure.value is not None
    if figure.low is None or figure.high is None:
        return value_of(metric, figure.value)
    return f"{value_of(metric, figure.value)} ({value_of(metric, figure.low)} to {value_of(metric, figure.high)})"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
