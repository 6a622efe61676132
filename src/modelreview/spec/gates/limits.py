"""Gates on a figure itself, overall or in slices."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from modelreview.core.errors import Key, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import difference_text, stated_difference_text, stated_text, value_text
from modelreview.spec.base import Number
from modelreview.spec.gates.base import Columns, GradedGate, Limits, cannot_fail, listed


class LimitGate(GradedGate):
    marks = ("min", "max")
    evidence = "figures"
    min: Number | None = None
    """The lowest value that passes."""
    max: Number | None = None
    """The highest value that passes."""
    each: Columns | None = None
    """`min` or `max` must hold in every slice of this column."""

    @property
    def slice_columns(self) -> list[str]:
        return listed(self.each)

    @property
    def limits(self) -> Limits:
        return Limits(-inf if self.min is None else self.min, inf if self.max is None else self.max)

    def by_size(self, info: MetricInfo) -> bool:
        """A figure that is best at zero is tested without its sign, unless a limit has one."""
        return info.better == "zero" and (self.min is None or self.min >= 0)

    def warning_limits(self, info: MetricInfo) -> Limits:
        if self.warn is None:
            return Limits()
        if self.min is None or self.max is None:
            return Limits(low=self.warn) if self.max is None else Limits(high=self.warn)
        if info.better in ("higher", "lower") or self.by_size(info):
            return Limits(low=self.warn) if info.better == "higher" else Limits(high=self.warn)
        # A band narrows from both ends alike.
        inset = min(self.warn - self.min, self.max - self.warn)
        return Limits(self.min + inset, self.max - inset)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        low, high = self.limits.low, self.limits.high
        reach = replace(info, label=f"the size of {info.label}", lowest=0) if self.by_size(info) else info
        lowest, highest = (
            -inf if reach.lowest is None else reach.lowest,
            inf if reach.highest is None else reach.highest,
        )
        stated, other = ("min", "max") if self.max is None else ("max", "min")
        if self.min is None and self.max is None:
            kinds = "'min', 'max', 'beats', 'not_worse_than', 'max_gap' and 'max_decline'"
            yield Problem(f"one of {kinds} is required. Add it.", key)
        elif low > high:
            yield Problem("no value can pass, as this is above 'max'. Swap them.", (*key, "min"))
        elif (low <= lowest and high >= highest) or highest < high < inf:
            yield cannot_fail((*key, stated), getattr(self, stated), reach)
        elif (self.max is None and info.better in ("lower", "zero")) or (self.min is None and info.better == "higher"):
            message = f"this points the wrong way: {info.label} is better when {info.better_when}"
            yield Problem(f"{message}, so a worse model would pass. Use '{other}'.", (*key, stated))
        else:
            yield from super().problems(key, info)

    def requirement(self, info: MetricInfo) -> str:
        stated = (("at least", self.min), ("at most", self.max))
        bounds = " and ".join(f"{words} {stated_text(limit, info)}" for words, limit in stated if limit is not None)
        each = f" in each {' and '.join(self.slice_columns)}" * bool(self.each)
        return f"{info.label} is {bounds}{' in size' * self.by_size(info)}{each}{self.allowance}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return value_text(value, info, decimals) + " at worst" * self.confident


class GapGate(GradedGate):
    marks = ("max_gap",)
    evidence = "slices"
    max_gap: Number
    """The widest gap that passes between the slices of `between`."""
    between: Columns
    """The column whose slices `max_gap` compares."""

    @property
    def slice_columns(self) -> list[str]:
        return listed(self.between)

    @property
    def limits(self) -> Limits:
        return Limits(high=self.max_gap)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from self.unreachable((*key, "max_gap"), self.max_gap, info)
        yield from super().problems(key, info)

    def requirement(self, info: MetricInfo) -> str:
        limit = stated_difference_text(self.max_gap, info)
        return f"{info.label} differs by at most {limit} across {' and '.join(self.slice_columns)}{self.allowance}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return difference_text(value, info, decimals) + " at worst" * self.confident
