"""SHAP values, from the shap library. It is handed row numbers, so that inputs of any type keep their own values."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np

from modelreview.core.arrays import Floats, sampled
from modelreview.core.errors import import_extra
from modelreview.core.predictions import Predictions
from modelreview.modeling.inspection.questions import Questioner, answer_budget
from modelreview.result.explanations import Contribution, Shap

_INPUTS = 10  # the lesser ones move together, as one more
_ROWS, _BACKGROUND = 60, 25
_COALITIONS = 150
_REASONS = 3


def shap_library() -> ModuleType:
    return import_extra("shap", "shap", ("diagnostics", "shap"))


def shap_values(asked: Questioner, inputs: Sequence[str], worst: Predictions | None, seed: int) -> Shap:
    """`inputs` are all the model's, the most important first."""
    dataset = asked.dataset
    players: list[str | None] = [*inputs[:_INPUTS], None] if len(inputs) > _INPUTS + 1 else list(inputs)
    count = int(np.clip(answer_budget(asked.predictor, dataset) // 2_500, 20, _ROWS))
    rows = sampled(asked.known.rows, count, seed)
    background = sampled(asked.known.rows, _BACKGROUND, seed + 1)
    listed = np.concatenate([background, rows, worst.rows if worst else rows[:0]])

    def answers(positions: Floats) -> Floats:
        donors = listed[positions.astype(int)]
        return asked.ask_mixed(donors[:, -1], {name: donors[:, at] for at, name in enumerate(players) if name})

    table = np.repeat(np.arange(len(listed), dtype=float)[:, None], len(players), axis=1)
    state = np.random.get_state()  # noqa: NPY002  the library draws from NumPy's global generator
    try:
        np.random.seed(seed)  # noqa: NPY002
        explainer = shap_library().KernelExplainer(answers, table[: len(background)])
        found = explainer.shap_values(table[len(background) :], nsamples=_COALITIONS, l1_reg=False, silent=True)
    finally:
        np.random.set_state(state)  # noqa: NPY002
    values = np.asarray(found).reshape(len(listed) - len(background), len(players), -1)

    def largest(sizes: Floats, shown: Floats) -> list[Contribution]:
        return [Contribution(column=players[at], value=shown[at]) for at in np.argsort(-sizes) if sizes[at] > 1e-12]

    weight = None if dataset.weight is None or not dataset.weight[rows].any() else dataset.weight[rows]
    sizes = np.average(np.abs(values[: len(rows)]).mean(2), axis=0, weights=weight)
    reasons = []
    if worst:
        truth, own = asked.outcomes(worst.actual), asked.numbers(worst)
        for at, pushes in enumerate(values[len(rows) :]):
            if pushes.shape[1] > 1:
                push, way = pushes[:, own[at].argmax()], 1.0
            else:
                push, way = pushes[:, 0], 0.5 - truth[at, 0] if dataset.classes else own[at, 0] - truth[at, 0]
            reasons.append(largest(push * np.sign(way), push)[:_REASONS])
    return Shap(
        rows=len(rows),
        background=len(background),
        of=asked.answers_are,
        mean_size=largest(sizes, sizes),
        reasons=reasons,
    )
