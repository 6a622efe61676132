"""A figure: a value with its interval and method, or the reason why there is none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """`reason` says why `value` is None or, beside a value, why it has no interval. Never NaN."""

    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    method: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class CvScore:
    """`value` is the mean of the folds or, where a fold has no figure, the pooled one, as `reason` then says."""

    value: float | None
    pooled: float | None
    folds: list[float | None]
    reason: str | None = None
