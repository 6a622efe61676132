"""A linear model's coefficients in the inputs' own units.

They are read off its answers, so no scaling, encoding or file format hides them: change one input of a plain row at a
time, and accept the result only if it then reproduces the answers for real rows.
"""

from dataclasses import dataclass

import numpy as np

from modelreview.core.arrays import Floats, Ints, sampled
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import MISSING
from modelreview.core.round_values import as_floats
from modelreview.modeling.inspection.questions import Questioner
from modelreview.result.explanations import Coefficients, Link, Term

_MOST_INPUTS = 300
_MOST_TERMS = 200
_ROWS_DESCRIBED, _ROWS_COMPARED = 20_000, 200
_TOLERANCE = 1e-4  # of the answers' spread: models in single precision pass, and slight curves do not
_SURE = 1e-9  # nearer than this to 0 or 1, a probability has too few digits left


@dataclass(frozen=True)
class _Input:
    name: str
    values: Floats  # of the described rows; a category's are its codes, with -1 for a gap
    base: int  # a position among those rows
    probes: Ints
    is_number: bool

    def design(self, rows: Ints) -> Floats:
        """How far each row is from the base, in units of each probe."""
        own, base, probed = self.values[rows, None], self.values[self.base], self.values[self.probes]
        return (own - base) / (probed - base) if self.is_number else (own == probed).astype(float)


def linear_coefficients(asked: Questioner, seed: int) -> Coefficients | None:
    """None unless the model is linear."""
    dataset, columns = asked.dataset, asked.predictor.columns
    if len(columns) > _MOST_INPUTS or asked.answers_are == "label":
        return None
    described = sampled(np.arange(len(dataset)), _ROWS_DESCRIBED, seed)
    inputs = [found for name in columns if (found := _input(asked, name, described))]
    if not inputs:
        return None
    compared = sampled(np.arange(len(described)), _ROWS_COMPARED, seed)
    ends = np.cumsum([1, *(len(each.probes) for each in inputs)])
    donors, design = {}, []
    for each, start, end in zip(inputs, ends, ends[1:], strict=False):
        real = np.where(np.isnan(each.values[compared]), each.base, compared)
        own = np.concatenate([np.full(ends[-1], each.base), real])
        own[start:end] = each.probes
        donors[each.name] = described[own]
        design.append(each.design(real))
    answers = asked.ask_mixed(np.full(ends[-1] + len(compared), described[0]), donors)
    links: tuple[Link, ...] = ("logit",) if asked.answers_are == "probability" else ("identity", "log")
    for link in links:
        scale = _linked(answers, link)
        changes, real = scale[1 : ends[-1]] - scale[0], scale[ends[-1] :] - scale[0]
        usable = np.isfinite(real).all(1)
        if np.isfinite(changes).all() and usable.mean() > 0.25 and (spread := real[usable].std()):
            missed = np.abs(np.hstack(design) @ changes - real)[usable]
            if np.quantile(missed, 0.9) < _TOLERANCE * spread and missed.max() < 100 * _TOLERANCE * spread:
                return _coefficients(asked, link, inputs, np.split(changes, ends[1:-1] - 1), scale[0], described)
    return None


def _input(asked: Questioner, name: str, described: Ints) -> _Input | None:
    if not asked.may_show(name) or (kind := asked.dataset.kind(name)) == "date":
        return None
    values = as_floats(asked.dataset.table[name][described])
    if kind == "category":
        values = np.nan_to_num(values, nan=-1)
        _, first, counts = np.unique(values, return_index=True, return_counts=True)
        if counts.max() < SMALLEST_SHOWN or len(first) < 2:
            return None
        return _Input(name, values, first[counts.argmax()], np.delete(first, counts.argmax()), is_number=False)
    order = np.argsort(values)[: np.isfinite(values).sum()]
    if not len(order) or values[order[0]] == values[order[-1]]:
        return None
    base = order[len(order) // 2]
    others = order[values[order] != values[base]]
    return _Input(name, values, base, others[[len(others) * 4 // 5]], is_number=True)


def _linked(answers: Floats, link: Link) -> Floats:
    """With 3+ classes, the log of each class's odds against the first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if link != "logit":
            return answers if link == "identity" else np.log(answers)
        if answers.shape[1] > 1:
            return np.log(answers[:, 1:]) - np.log(answers[:, :1])
        return np.where((answers > _SURE) & (answers < 1 - _SURE), np.log(answers) - np.log1p(-answers), np.nan)


def _coefficients(
    asked: Questioner, link: Link, inputs: list[_Input], changes: list[Floats], at_base: Floats, described: Ints
) -> Coefficients:
    dataset, several = asked.dataset, asked.dataset.task == "multiclass"
    labels = dataset.classes[link == "logit" :] if several else [None]
    ranked, intercept, whole = [], float(at_base[0]), len(inputs) == len(asked.predictor.columns) and not several

    def term(column: str, coefficient: float, label: str | None, **more: object) -> Term:
        odds = np.exp(coefficient) if link == "logit" and abs(coefficient) < 700 else None
        return Term.model_validate(dict(column=column, coefficient=coefficient, odds_ratio=odds, label=label, **more))

    for each, change in zip(inputs, changes, strict=True):
        reach = float((each.design(np.flatnonzero(~np.isnan(each.values))[: _ROWS_COMPARED * 10]) @ change).std())
        if each.is_number:
            slopes = change[0] / (each.values[each.probes[0]] - each.values[each.base])
            known = each.values[~np.isnan(each.values)]
            step = max(10 ** np.floor(np.log10(2 * known.std())), float((known == known.round()).all()))
            intercept -= slopes[0] * each.values[each.base]
            terms = [term(each.name, slope, label, step=step) for slope, label in zip(slopes, labels, strict=True)]
        else:
            against, *names = (
                dataset.table[each.name][described[[each.base, *each.probes]]].cast(str).fill_null(MISSING)
            )
            common = [np.count_nonzero(each.values == each.values[at]) >= SMALLEST_SHOWN for at in each.probes]
            terms = [
                term(each.name, size, label, value=value, against=against)
                for value, sizes, shown in zip(names, change, common, strict=True)
                for size, label in zip(sizes, labels, strict=True)
                if shown
            ]
        ranked.append((reach, terms))
    terms = [each for _, own in sorted(ranked, key=lambda pair: -pair[0]) for each in own]
    return Coefficients(
        link=link,
        terms=terms[:_MOST_TERMS],
        intercept=intercept if whole and len(terms) <= _MOST_TERMS else None,
        against=dataset.classes[0] if several and link == "logit" else None,
        without=[name for name in asked.predictor.columns if name not in {each.name for each in inputs}],
        left_out=max(len(terms) - _MOST_TERMS, 0),
    )
