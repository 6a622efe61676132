"""What stands between a fitted estimator and its answers: a calibration, or the way back from a logarithm.

Each turns a fold's outputs, and wraps a final estimator in scikit-learn's own classes so that it does the same.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.predictions import Output, take
from modelreview.families.sharing import from_probabilities
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.outputs import aligned

LOGARITHMS = {"log": (np.log, np.exp), "log1p": (np.log1p, np.expm1)}
_SUREST = {"a_min": 1e-6, "a_max": 1 - 1e-6}
_UNMET = -1e20  # below it lies the score of a class that a fit has not met


@dataclass(frozen=True)
class Exponential:
    logarithm: str

    def output(self, output: Output) -> Output:
        assert output.predicted is not None
        return aligned(Output(LOGARITHMS[self.logarithm][1](output.predicted)), np.empty(0, dtype=int), 0, None)

    def around(self, estimator: Any, rows: Any, target: Array) -> Any:
        there, back = LOGARITHMS[self.logarithm]
        wrapped = TransformedTargetRegressor(FrozenEstimator(estimator), func=there, inverse_func=back)
        wrapped.set_params(check_inverse=False).fit(rows, target)
        wrapped.regressor = wrapped.regressor_ = estimator  # so that a clone of it can be fitted anew
        return wrapped


class Calibration:
    """A map from scores, or the log-odds of probabilities, to probabilities."""

    def __init__(self, method: str, workload: Workload, known: Ints, rows: Ints, scores: Output) -> None:
        """`known` are the estimator's classes, and `scores` are for `rows`, from fits that had not seen them."""
        assert workload.target is not None
        self._workload, self._known = workload, known
        target = workload.target[rows]
        if missing := set(known.tolist()) - set(target.tolist()):
            raise ValueError(f"the class '{workload.classes[min(missing)]}' has too few rows to be calibrated")
        columns = self._columns(scores)
        met = columns > _UNMET
        columns = np.where(met, columns, columns[met].min())
        odds = [
            ("clip", FunctionTransformer(np.clip, kw_args=_SUREST)),
            ("logit", FunctionTransformer(logit)),
        ] * scores.is_probability
        for _, step in odds:
            columns = step.fit_transform(columns)
        everyone = np.arange(len(rows))
        calibrated = CalibratedClassifierCV(_identity(len(known)), method=method, cv=[(everyone, everyone)])
        calibrated.fit(columns, (target[:, None] == known).argmax(1), take(workload.weight, rows))
        self._map = Pipeline([*odds, ("calibrate", calibrated.set_params(cv=None))])

    def _columns(self, output: Output) -> Floats:
        """As StackingClassifier hands them on: for two classes, only the second one's."""
        if (score := output.score) is None:
            raise ValueError("it gives labels and no scores, so there is nothing to calibrate")
        if score.ndim == 2:
            return score[:, self._known[len(self._known) == 2 :]]
        flipped = 1 - score if output.is_probability else -score
        return (score if self._workload.positive == self._known[1] else flipped)[:, None]

    def output(self, output: Output) -> Output:
        probabilities = from_probabilities(self._map.predict_proba(self._columns(output)))
        return aligned(probabilities, self._known, len(self._workload.classes), self._workload.positive)

    def around(self, estimator: Any, rows: Any, target: Array) -> Any:
        stack = StackingClassifier([("model", estimator)], FrozenEstimator(self._map), cv="prefit")
        return stack.fit(rows, self._workload.labels[target])


def _identity(classes: int) -> Any:
    """A classifier whose decision function is its input, as a calibrator takes a classifier and not its scores."""
    identity, width = LinearSVC(), 1 if classes == 2 else classes
    identity.coef_, identity.intercept_, identity.classes_ = np.eye(width), np.zeros(width), np.arange(classes)
    return FrozenEstimator(identity)
