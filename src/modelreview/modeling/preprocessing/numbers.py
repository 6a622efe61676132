"""Numbers and dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer

from modelreview.core.arrays import Floats, Ints
from modelreview.metrics.counts import weighted_quantile
from modelreview.modeling.predictors.interface import Frame
from modelreview.modeling.preprocessing.branch import Branch, Matrix, Named


@dataclass
class Numbers(Branch):
    dates: list[str]
    last: Named  # steps that follow the scaling

    def transformer(self) -> Any:
        named: Named = [("dates", FunctionTransformer(date_parts, kw_args={"dates": self.dates}))] * bool(self.dates)
        if self.steps.impute and self.rows.weight is None:
            named.append(("impute", SimpleImputer(strategy=self.steps.impute)))
        elif self.steps.impute:  # SimpleImputer takes no weights, so it is shown one row: the weighted values
            numbers = date_parts(self.training_frame, self.dates)
            fills = pd.DataFrame([[self._fill(column) for column in numbers.to_numpy().T]], columns=numbers.columns)
            named.append(("impute", FrozenEstimator(SimpleImputer().fit(fills))))
        return self.chained(named + self.scaler() + self.last)

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        numbers = date_parts(self.rows.frame[self.columns], self.dates).to_numpy(float)
        train, held = numbers[self.rows.train], numbers[held_out]
        for at in np.flatnonzero(np.isnan(train).any(0) | np.isnan(held).any(0)) if self.steps.impute else ():
            fill = self._fill(train[:, at])
            for column in (train[:, at], held[:, at]):
                column[np.isnan(column)] = fill
        return self.through(self.scaler() + self.last, train, held)

    def _fill(self, column: Floats) -> float:
        known, weight = ~np.isnan(column), self.rows.weight
        weight = weight if weight is not None and weight[known].any() else None
        if weight is not None:
            known &= weight > 0
            weight = weight[known]
        values = column[known]
        if self.steps.impute == "mean":
            return float(np.average(values, weights=weight))
        if self.steps.impute == "most_frequent":
            distinct, position = np.unique(values, return_inverse=True)
            return float(distinct[np.bincount(position, weight).argmax()])
        if weight is None:
            return float(np.median(values))
        order = np.argsort(values)
        return float(weighted_quantile(values[order], weight[order], 0.5))


def date_parts(frame: Frame, dates: list[str]) -> Frame:
    """Each date becomes the days since 1970, the month, the weekday and the hour."""
    if not dates:
        return frame
    columns = {}
    for name, column in frame.items():
        if name not in dates:
            columns[name] = column
            continue
        date = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
        days = (date - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        parts = {"days": days, "month": date.dt.month, "weekday": date.dt.day_of_week + 1, "hour": date.dt.hour}
        columns |= {f"{name} ({part})": values.astype(float) for part, values in parts.items()}
    return pd.DataFrame(columns)
