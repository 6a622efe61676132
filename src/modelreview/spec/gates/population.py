"""Gates that name no metric: on drift, and on how many events there were against those expected."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from modelreview.core.errors import Key, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import listing, stated_text, value_text
from modelreview.spec.base import Number, Text
from modelreview.spec.gates.base import GateKeys, Limits, idle_warning

_PValue = Annotated[Number, Field(gt=0, lt=1)]


class DriftGate(GateKeys):
    marks = ("drift",)
    evidence = "drift"
    metric: ClassVar[None] = None
    drift: Literal["psi"]
    """The measure of drift."""
    max: Number
    """The highest value that passes."""
    warn: Number | None = None
    """A lower limit. Between the two, the gate passes and the light is amber."""
    columns: Annotated[list[Text], Field(min_length=1)] | None = None
    """The columns that are tested. By default every feature, and the selected model's score."""

    @property
    def limits(self) -> Limits:
        return Limits(high=self.max)

    def warning_limits(self, info: MetricInfo) -> Limits:
        return Limits() if self.warn is None else Limits(high=self.warn)

    @property
    def topic(self) -> tuple[object, ...]:
        return self.marks, frozenset(self.columns or ())

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from idle_warning(key, self.warn, self.limits)

    def requirement(self, info: MetricInfo) -> str:
        what = listing(self.columns, 4) if self.columns else "each input and the score"
        return f"Drift in {what} is at most {stated_text(self.max)} by the stability index"


class BacktestGate(GateKeys):
    marks = ("backtest",)
    evidence = "grades"
    metric: ClassVar[None] = None
    backtest: Literal["jeffreys"]
    """The one-sided test that there were no more events than the probabilities expect, overall and in every grade."""
    min: _PValue
    """The lowest p-value that passes."""
    warn: _PValue | None = None
    """A higher p-value. Between the two, the gate passes and the light is amber."""

    @property
    def limits(self) -> Limits:
        return Limits(low=self.min)

    def warning_limits(self, info: MetricInfo) -> Limits:
        return Limits() if self.warn is None else Limits(low=self.warn)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from idle_warning(key, self.warn, self.limits)

    def requirement(self, info: MetricInfo) -> str:
        return f"The back-test's p-value is at least {stated_text(self.min)}, overall and in every grade"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return "p < 0.0001" if value < min(0.0001, self.min) else f"p = {value_text(value, info, decimals)}"
