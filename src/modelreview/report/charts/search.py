"""A search's candidates, laid along the axes of their parameters."""

import math
from collections.abc import Sequence
from statistics import fmean, pvariance
from typing import Any

from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import setting_text
from modelreview.report.charts.plot import Scale
from modelreview.report.content.words import short_names, shorten
from modelreview.result.method import Axis, Candidate
from modelreview.result.models import ModelResult

_MOST_TICKS = 7


class Parameter:
    """Places a parameter's values: numbers by their size or its logarithm, and anything else at 0, 1, 2, ..."""

    def __init__(self, name: str, axis: Axis, candidates: Sequence[Candidate]) -> None:
        self.name, self.edge = name, axis.edge
        values = {repr(value): value for each in candidates if name in each.params for value in [each.params[name]]}
        self.values = list(values.values())
        self.numeric = axis.scale != "category" and all(map(_is_number, self.values))
        self.ordered = sum(map(_is_number, self.values)) > 1  # as are depths that end in none
        self.log = self.numeric and axis.scale == "log" and all(value > 0 for value in self.values)
        self.values.sort(key=lambda value: (0, value) if _is_number(value) else (1, 0))
        self._order = {repr(value): at for at, value in enumerate(self.values)}

    def place(self, candidate: Candidate) -> float:
        return self._place(candidate.params[self.name])

    def _place(self, value: Any) -> float:
        if not self.numeric:
            return self._order[repr(value)]
        return math.log10(value) if self.log else value

    def unplaced(self, place: float) -> float:
        """As the chart's scale takes it."""
        return 10**place if self.log else place

    def at(self, candidate: Candidate) -> float:
        return self.unplaced(self.place(candidate))

    @property
    def ends(self) -> tuple[float, float]:
        return self._place(self.values[0]), self._place(self.values[-1])

    def scale(self, *, grid: bool = False) -> Scale:
        low, high = self.ends
        room = (high - low) * 0.05 if self.numeric else 0.5
        domain = self.unplaced(low - room), self.unplaced(high + room)
        title = shorten(self.name, 30) + " (log scale)" * self.log
        names = {self.unplaced(self._place(value)): setting_text(value) for value in self.values}
        if not self.numeric:
            letters = max(44 // len(self.values), 7)
            return Scale(title, domain, labels=short_names(list(names.values()), letters), grid=grid, names=names)
        ticks = self.values
        if self.log and (
            len(ticks) > _MOST_TICKS or any(not math.isclose(tick, float(f"{tick:.2g}")) for tick in ticks)
        ):
            steps = (1,) if high - low >= 2 else (1, 2, 5)
            rounded = [step * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for step in steps]
            inside = [tick for tick in rounded if domain[0] <= tick <= domain[1]]
            ticks = inside if len(inside) > 1 else [ticks[0], ticks[-1]]
        elif len(ticks) > _MOST_TICKS:
            return Scale(title, domain, grid=grid, names=names)
        labels = list(map(setting_text, ticks))
        return Scale(title, domain, log=self.log, labels=labels, ticks=ticks, grid=grid, names=names)


class Search:
    def __init__(self, model: ModelResult, info: MetricInfo) -> None:
        assert model.tuning is not None
        self.tuning, self.info = model.tuning, info
        self.best = model.candidates[model.tuning.best]
        self.candidates = [
            each.model_copy(update={"value": each.adjusted}) if each.adjusted is not None else each
            for each in model.candidates
            if each.params.keys() >= self.best.params.keys()
        ]
        self.scored = [each for each in self.candidates if each.value is not None]
        parameters = [Parameter(name, axis, self.candidates) for name, axis in model.tuning.axes.items()]
        varied = [each for each in parameters if each.name in self.best.params and len(self.best_by(each)) > 1]
        self.parameters = sorted(varied, key=self._influence, reverse=True)

    def best_by(self, *parameters: Parameter) -> dict[tuple[float, ...], Candidate]:
        """The best candidate at each place, whatever its other settings."""
        best: dict[tuple[float, ...], Candidate] = {}
        ranked = sorted(self.scored, key=lambda each: (each is self.best, self.info.merit(each.value or 0.0)))
        for candidate in ranked:
            if all(parameter.name in candidate.params for parameter in parameters):
                best[tuple(parameter.place(candidate) for parameter in parameters)] = candidate
        return dict(sorted(best.items()))

    def _influence(self, parameter: Parameter) -> float:
        """How far the mean score differs between the parameter's values or, where they are many, its quarters."""
        places = sorted({parameter.place(each) for each in self.scored})
        size = math.ceil(len(places) / 4) if parameter.numeric and len(places) > 6 else 1
        group_of = {place: at // size for at, place in enumerate(places)}
        groups: dict[int, list[float]] = {}
        for each in self.scored:
            groups.setdefault(group_of[parameter.place(each)], []).append(each.value or 0)
        return pvariance([mean for values in groups.values() for mean in [fmean(values)] * len(values)])


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
