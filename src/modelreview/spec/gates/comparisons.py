"""Gates that set a figure beside another model's, or beside an earlier one."""

from collections.abc import Iterator
from math import ulp
from typing import Literal

from modelreview.core.errors import Key, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE
from modelreview.core.wording import difference_text, stated_difference_text
from modelreview.spec.base import Number, Text
from modelreview.spec.gates.base import GradedGate, Limits, MetricGate

_MARKS = {"first": "in the first review", "last_pass": "in the last passing review", "reference": "on the reference"}


def _directionless(key: Key, info: MetricInfo) -> Iterator[Problem]:
    if info.better == "neither":
        yield Problem(f"{info.label} is neither better nor worse when it is higher. Use 'min' and 'max'.", key)


class _PairedGate(MetricGate):
    evidence = "lead"

    @property
    def caution(self) -> int:
        return 1

    @property
    def rival_text(self) -> str:
        return "the baseline" if self.rival == BASELINE else str(self.rival)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from _directionless((*key, self.marks[0]), info)

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        lead = difference_text(abs(value), info, decimals)
        return "level" if value == 0 else f"{'behind' if value < 0 else 'ahead'} by {lead}"


class BeatsGate(_PairedGate):
    marks = ("beats",)
    beats: Text
    """The paired interval against this model must lie wholly on the better side of zero."""

    @property
    def rival(self) -> str:
        return self.beats

    @property
    def limits(self) -> Limits:
        return Limits(low=ulp(0))  # a draw is no lead

    def requirement(self, info: MetricInfo) -> str:
        return f"{info.label} beats {self.rival_text} by more than chance"


class NotWorseGate(_PairedGate):
    marks = ("not_worse_than",)
    not_worse_than: Text
    """The paired interval against this model must rule out a loss of more than `margin`."""
    margin: Number = 0
    """The loss that is accepted, in the metric's units."""

    @property
    def rival(self) -> str:
        return self.not_worse_than

    @property
    def limits(self) -> Limits:
        return Limits(low=-self.margin)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from self.unreachable((*key, "margin"), self.margin, info)
        yield from super().problems(key, info)

    def requirement(self, info: MetricInfo) -> str:
        margin = f"at most {stated_difference_text(self.margin, info)}" if self.margin else "no"
        return f"{info.label} is {margin} worse than for {self.rival_text}, with 95% confidence"


class DeclineGate(GradedGate):
    marks = ("max_decline",)
    evidence = "history"
    max_decline: Number
    """The most that the figure may have worsened."""
    since: Literal["first", "last_pass", "reference"] = "first"
    """What `max_decline` compares with: an earlier run, or the figure on the labelled `reference`."""

    @property
    def limits(self) -> Limits:
        return Limits(high=self.max_decline)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        # Below 0 it asks for a gain, which can fail.
        yield from self.unreachable((*key, "max_decline"), max(self.max_decline, 0), info)
        yield from _directionless((*key, "max_decline"), info)
        yield from super().problems(key, info)

    def requirement(self, info: MetricInfo) -> str:
        limit = stated_difference_text(self.max_decline, info)
        return f"{info.label} is at most {limit} worse than {_MARKS[self.since]}{self.allowance}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        moved = f"{'worse' if value > 0 else 'better'} by {difference_text(abs(value), info, decimals)}"
        return (moved if value else "no change") + " at worst" * self.confident
