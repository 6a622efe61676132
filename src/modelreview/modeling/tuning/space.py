"""The values that a search may try."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from modelreview.families.bounds import Bounds

Point = dict[str, Any]
Side = Literal["low", "high"]

_GROWTH = 2  # values added past an edge at a time
_NEAR_AN_END = 0.05  # of a range that is drawn from


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


@dataclass(frozen=True)
class Dimension:
    """One tuned parameter. With `continuous`, `values` holds the two ends of a range."""

    values: tuple[Any, ...]
    scale: Literal["linear", "log", "category"]
    whole: bool = False
    bounds: Bounds | None = None  # None where the values have no order
    continuous: bool = False

    @property
    def numbers(self) -> list[Any]:
        return sorted(filter(is_number, self.values))

    def at(self, share: float) -> Any:
        """The value this far from the lowest to the highest."""
        return self._between(self.numbers[0], self.numbers[-1], share)

    def _between(self, start: float, end: float, share: float) -> Any:
        geometric = self.scale == "log" and start > 0 and end > 0
        value = start * (end / start) ** share if geometric else start + (end - start) * share
        return round(value) if self.whole else float(f"{value:.14g}")

    def stepped(self, steps: int) -> Self:
        values = dict.fromkeys(self.at(step / (steps - 1)) for step in range(steps))
        return replace(self, values=tuple(values), continuous=False)

    def draw(self, random: np.random.Generator) -> Any:
        return self.at(random.random()) if self.continuous else self.values[random.integers(len(self.values))]

    def edge(self, value: Any) -> Side | None:
        """The boundary that `value` lies on, unless the parameter can go no further."""
        numbers = self.numbers
        if self.bounds is None or len(numbers) < 2 or not is_number(value):
            return None
        margin = _NEAR_AN_END if self.continuous else 0
        low, high = (self.at(margin), self.at(1 - margin)) if margin else (numbers[0], numbers[-1])
        if value <= low and numbers[0] > self.bounds.low:
            return "low"
        # None stands for no limit, as in max_depth, and so lies beyond the highest number.
        return "high" if value >= high and numbers[-1] < self.bounds.high and None not in self.values else None

    def grown(self, side: Side) -> Self:
        """With further values past one edge, as far apart as the last two."""
        assert self.bounds is not None
        inner, outer = self.numbers[1::-1] if side == "low" else self.numbers[-2:]
        added: list[Any] = []
        for step in range(1, _GROWTH + 1):
            value = self._between(inner, outer, 1 + step)
            if self.whole and value == outer:
                value += -step if side == "low" else step
            if value <= self.bounds.low and self.bounds.open:
                value = min([outer, *added]) / 2
            added.append((int if self.whole else float)(min(max(value, self.bounds.low), self.bounds.high)))
        return self.including(added)

    def around(self, value: Any) -> tuple[Any, ...]:
        """`value`, and the points halfway to its neighbours."""
        numbers = self.numbers
        if self.bounds is None or not is_number(value):
            return (value,)
        at = numbers.index(value)
        halves = [self._between(value, other, 0.5) for other in numbers[max(at - 1, 0) : at + 2] if other != value]
        return tuple(sorted({value, *halves}))

    def including(self, values: Sequence[Any]) -> Self:
        return replace(self, values=(*self.values, *(v for v in dict.fromkeys(values) if v not in self.values)))


Space = Mapping[str, Dimension]


def scale_of(numbers: Sequence[float]) -> Literal["linear", "log"]:
    """Logarithmic where the values are spaced more evenly by their ratios than by their differences."""
    ordered = np.unique(numbers)
    if len(ordered) < 2 or ordered[0] <= 0:
        return "linear"
    if len(ordered) == 2:
        return "log" if ordered[1] / ordered[0] >= 5 else "linear"
    steps, ratios = np.diff(ordered), np.diff(np.log(ordered))
    return "log" if ratios.std() / ratios.mean() < steps.std() / steps.mean() else "linear"


def size_of(space: Space) -> float:
    """How many points there are."""
    return math.prod(
        (d.numbers[1] - d.numbers[0] + 1 if d.whole else math.inf) if d.continuous else len(d.values)
        for d in space.values()
    )


def grid(values: Mapping[str, Sequence[Any]]) -> list[Point]:
    """In GridSearchCV's order, so that a tie goes the same way."""
    names = sorted(values)
    points = (dict(zip(names, chosen, strict=True)) for chosen in itertools.product(*(values[n] for n in names)))
    return [{name: point[name] for name in values} for point in points]


def whole_grid(space: Space) -> list[Point]:
    return grid({name: dimension.values for name, dimension in space.items()})


def sample(space: Space, count: int, seed: int) -> list[Point]:
    """Distinct points: `count` of them, or all that there are."""
    if size_of(space) <= count and not any(dimension.continuous for dimension in space.values()):
        return whole_grid(space)
    random, found = np.random.default_rng([seed, 5]), {}
    for _ in range(100 * count):
        point = {name: dimension.draw(random) for name, dimension in space.items()}
        found[repr(point)] = point
        if len(found) == min(count, size_of(space)):
            break
    return list(found.values())
