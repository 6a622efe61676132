"""The unit of work: some candidates, fitted on some folds. It runs alike in a thread, a process or a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.core.errors import did_you_mean
from modelreview.core.labels import find_label
from modelreview.core.plan import Fold
from modelreview.core.predictions import Output, take
from modelreview.families.effort import Effort, Params
from modelreview.families.sharing import Answers, Training, answer, sharing_named
from modelreview.modeling.cluster_fits import cluster_labels, clustering_figures
from modelreview.modeling.execution.workload import LABELLED, Workload
from modelreview.modeling.imports import estimator_class, is_trusted, look_in, met_half_loaded_module
from modelreview.modeling.inspection.shuffling import Shuffling, shuffled_answers
from modelreview.modeling.outputs import aligned, joined, sampled
from modelreview.modeling.recipe import Recipe, make_estimator
from modelreview.modeling.splits.splitters import spread_evenly

HELD_OUT, TRAIN, SHUFFLED = "held_out", "train", "shuffled"
_BATCH_CELLS = 20_000_000
_LONGEST_ERROR = 300


@dataclass(frozen=True)
class Job:
    recipes: Sequence[Recipe]  # more than one only where they share work
    folds: Sequence[Fold]
    share: float = 1  # of each fold's training rows that are used
    train_rows: int = 0  # how many of the first fold's own training rows to answer as well
    sides: tuple[str, ...] = ()  # the workload's other matrices to answer
    shuffling: Shuffling | None = None
    figures: tuple[str, ...] = ()  # clustering: the metrics to compute

    @property
    def fits(self) -> int:
        return len(self.recipes) * len(self.folds)

    def effort(self, width: int) -> Effort:
        rows, guess = round(len(self.folds[0].train) * self.share), self.recipes[0].family.guess
        python, compiled = max((guess(recipe.params, rows, width) for recipe in self.recipes), key=sum)
        return Effort(python * len(self.folds), compiled * len(self.folds))


@dataclass
class Outcome:
    """What one candidate gave on a job's folds. It holds arrays and plain values only, so that it can be cached."""

    outputs: dict[str, Output] = field(default_factory=dict)
    error: str | None = None
    may_pass: bool = False  # the error says nothing about the candidate, and could be gone next time
    unconverged: int = 0  # fits that used all their iterations
    empty: list[int] = field(default_factory=list)  # features with no value in a fold's training rows, once a fold
    train_rows: list[int] = field(default_factory=list)  # those that were answered
    shuffled: list[int] = field(default_factory=list)
    figures: dict[str, float | None] = field(default_factory=dict)


def run_job(workload: Workload, job: Job, threads: int = 1) -> list[Outcome]:
    """`threads` are spare cores, which are used only where that cannot change a result."""
    if workload.folder:
        look_in(workload.folder)
    estimator_class(job.recipes[0].path)
    # Sums in one order give the same figures on any number of cores. OpenMP's limit holds for one thread only.
    _thread_pools(job.recipes[0].path).limit(limits=1)
    return _attempt(workload, job, job.recipes, threads)


@cache
def _thread_pools(_loaded_for: str) -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _attempt(workload: Workload, job: Job, recipes: Sequence[Recipe], threads: int) -> list[Outcome]:
    outcomes = [Outcome() for _ in recipes]
    try:
        with np.errstate(all="ignore"):
            by_fold = [
                _FoldFit(workload, recipes, fold, outcomes, threads).answers(job, first=index == 0)
                for index, fold in enumerate(_thinned(fold, job.share, workload) for fold in job.folds)
            ]
    except (Exception, SystemExit) as error:
        if met_half_loaded_module(error):
            return _attempt(workload, job, recipes, threads)
        if len(recipes) > 1:  # one bad candidate must not take the others with it
            return [_attempt(workload, job, [recipe], threads)[0] for recipe in recipes]
        words = " ".join(str(error).split("\n\n")[0].split())[:_LONGEST_ERROR].rstrip(".")
        about_input = isinstance(error, ValueError | TypeError)
        return [Outcome(error=words if about_input else f"{type(error).__name__}: {words}", may_pass=not about_input)]
    for index, outcome in enumerate(outcomes):
        outcome.outputs = {name: joined([fold[name][index] for fold in by_fold if name in fold]) for name in by_fold[0]}
    return outcomes


def _thinned(fold: Fold, share: float, workload: Workload) -> Fold:
    """Keeps the classes' shares, and a row of each. A larger share holds the rows of a smaller one."""
    if share >= 1:
        return fold
    classes = take(workload.target, fold.train) if workload.classifies else None
    place = spread_evenly(np.arange(len(fold.train)), classes, np.random.default_rng([workload.seed, 8]))
    kept = place < max(round(len(fold.train) * share), 1)
    if classes is not None:
        order = np.argsort(place)
        kept[order[np.unique(classes[order], return_index=True)[1]]] = True
    return Fold(fold.train[kept], fold.held_out)


class _FoldFit:
    def __init__(
        self, workload: Workload, recipes: Sequence[Recipe], fold: Fold, outcomes: list[Outcome], threads: int
    ) -> None:
        self.workload, self.fold, self.outcomes, self.recipe = workload, fold, outcomes, recipes[0]
        self.preprocessor, self.matrix = workload.prepared(self.recipe.steps, fold.train)
        for outcome in outcomes:
            outcome.empty += np.unique(workload.layout.feature[self.preprocessor.empty]).tolist()
        target = None if workload.task == "clustering" else take(workload.target, fold.train)
        self.known: Ints = np.empty(0, dtype=int)
        if workload.classifies and target is not None:
            self.known, target = np.unique(target, return_inverse=True)
        matrix = self.matrix if is_trusted(self.recipe.path) else self.matrix.copy()  # it may write to its input
        training = Training(matrix, target, take(workload.weight, fold.train), len(self.known), self._make, threads)
        self.ask: Answers
        sharing = sharing_named(named) if (named := self.recipe.family.sharing) else None
        if sharing and (
            len(recipes) > 1 or (sharing.speeds_up_one and sharing.varies(self.recipe.params, len(matrix)))
        ):
            self.ask = sharing.fit([r.params for r in recipes], training)
        elif workload.task == "clustering":
            self.ask = lambda _: [cluster_labels(self._make(self.recipe.params), matrix, workload.seed)]
        else:
            estimator = training.fit(self.recipe.params)
            outcomes[0].unconverged += _ran_out(estimator, self.recipe)
            self.ask = lambda rows: [answer(estimator, rows, classifies=workload.classifies)]

    def _make(self, params: Params) -> Any:
        if isinstance(weights := params.get("class_weight"), dict):
            params = {**params, "class_weight": self._by_position(weights)}
        return make_estimator(self.recipe.path, params, self.workload.seed)

    def _by_position(self, weights: dict[Any, Any]) -> dict[int, Any]:
        classes, found = self.workload.classes, {}
        for label, weight in weights.items():
            if (position := find_label(str(label), classes)) is None:
                raise ValueError(f"class_weight names no class '{label}'. {did_you_mean(str(label), classes)}")
            found[position] = weight
        return {local: found.get(position, 1) for local, position in enumerate(self.known.tolist())}

    def answers(self, job: Job, *, first: bool) -> dict[str, list[Output]]:
        workload, raw = self.workload, self.workload.matrices[LABELLED]
        if workload.task == "clustering":
            return {HELD_OUT: self._clusters(job.figures)}
        asked = {HELD_OUT: (raw, self.fold.held_out)}
        if first and job.train_rows:
            asked[TRAIN] = raw, sampled(self.fold.train, job.train_rows, workload.seed)
            listed = asked[TRAIN][1].tolist()
            for outcome in self.outcomes:
                outcome.train_rows = listed
        asked |= {name: (workload.matrices[name], np.arange(len(workload.matrices[name]))) for name in job.sides}
        found = {name: self._rows(matrix, rows) for name, (matrix, rows) in asked.items() if len(rows)}
        if job.shuffling:
            features, output = shuffled_answers(job.shuffling, self._mixed, max(raw.shape[1], self.matrix.shape[1]))
            self.outcomes[0].shuffled, found[SHUFFLED] = features.tolist(), [output]
        return found

    def _raw(self, raw: Floats) -> list[Output]:
        classes = len(self.workload.classes) if self.workload.classifies else 0
        align: Callable[[Output], Output] = partial(
            aligned, known=self.known, classes=classes, positive=self.workload.positive
        )
        return [align(output) for output in self.ask(self.preprocessor.transform(raw))]

    def _rows(self, matrix: Floats, rows: Ints) -> list[Output]:
        step = max(_BATCH_CELLS // max(matrix.shape[1], self.matrix.shape[1]), 1)
        batches = [self._raw(matrix[rows[start : start + step]]) for start in range(0, len(rows), step)]
        return [joined(candidate) for candidate in zip(*batches, strict=True)]

    def _mixed(self, rows: Ints, features: Ints, donors: Ints) -> Output:
        raw = self.workload.matrices[LABELLED]
        mixed = raw[rows]
        for feature in np.unique(features[features >= 0]):
            at = np.flatnonzero(features == feature)
            for column in np.flatnonzero(self.workload.layout.feature == feature):
                mixed[at, column] = raw[donors[at], column]
        return self._raw(mixed)[0]

    def _clusters(self, names: tuple[str, ...]) -> list[Output]:
        outputs = []
        for outcome, output in zip(self.outcomes, self.ask(self.matrix), strict=True):
            labels, outcome.figures = clustering_figures(output, self.matrix, self.workload, names)
            outputs.append(Output(labels))
        return outputs


def _ran_out(estimator: Any, recipe: Recipe) -> bool:
    """Read from the estimator, as a warning cannot be traced to one of several threads."""
    if recipe.family.name == "hist_gradient_boosting":  # there, an iteration is a tree
        return False
    limit, used = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    return isinstance(limit, int) and limit > 0 and used is not None and bool(np.max(used) >= limit)
