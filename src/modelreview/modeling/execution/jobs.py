"""The unit of work: some candidates, fitted on some folds. It runs alike in a thread, a process or a cluster."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from modelreview.core.arrays import Array, Ints, sampled
from modelreview.core.errors import did_you_mean
from modelreview.core.labels import find_label
from modelreview.core.plan import Fold
from modelreview.core.predictions import Output, joined, part_of, take
from modelreview.families.effort import Effort, Params
from modelreview.families.imported import native_parameters
from modelreview.families.sharing import TrainingSet, answer, sharing_named
from modelreview.modeling.execution.partitions import partition, partition_figures
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.execution.wrappers import Calibration, Exponential
from modelreview.modeling.imports import estimator_class, look_in
from modelreview.modeling.outputs import aligned, error_text, in_batches, own_answer
from modelreview.modeling.pipeline import takes_labels, with_labels
from modelreview.modeling.predictors.inputs import as_form
from modelreview.modeling.predictors.interface import Frame, take_rows
from modelreview.modeling.preprocessing.assembly import Prepared
from modelreview.modeling.recipe import Recipe
from modelreview.modeling.splits.splitters import spread_evenly
from modelreview.modeling.templates import last_step

HELD_OUT, TRAIN = "held_out", "train"
_BATCH_CELLS = 20_000_000


@dataclass(frozen=True)
class Job:
    recipes: Sequence[Recipe]  # more than one only where they share work
    folds: Sequence[Fold]
    share: float = 1  # of each fold's training rows that are used
    train_rows: int = 0  # how many of the first fold's own training rows to answer as well
    final: bool = False  # gives the fitted pipeline too, and its answers for the workload's other frames
    figures: tuple[str, ...] = ()  # clustering: the metrics to compute

    @property
    def fits(self) -> int:
        return len(self.recipes) * len(self.folds)

    def effort(self, workload: Workload) -> Effort:
        recipe, classes = self.recipes[0], len(workload.classes)
        family, rows = recipe.family, round(len(self.folds[0].train) * self.share)
        width = workload.shape.width(recipe.steps) if recipe.steps else workload.width
        python, compiled = max((family.guess(each.params, rows, width) for each in self.recipes), key=sum)
        fits = len(self.folds) * (5 if recipe.calibrate else 1) * (classes if family.per_class and classes > 2 else 1)
        return Effort(python * fits, compiled * fits)


@dataclass
class JobResult:
    """What one candidate gave on a job's folds. All but the pipeline is arrays and plain values, which are cached."""

    outputs: dict[str, Output] = field(default_factory=dict)
    error: str | None = None
    may_pass: bool = False  # the error says nothing about the candidate, and could be gone next time
    unconverged: int = 0  # fits that used all their iterations
    empty: list[str] = field(default_factory=list)  # features with no value in a fold's training rows, once a fold
    train_rows: list[int] = field(default_factory=list)  # those that were answered
    figures: dict[str, float | None] = field(default_factory=dict)
    pipeline: Any = None


def run_job(workload: Workload, job: Job, threads: int = 1) -> list[JobResult]:
    """`threads` are spare cores, which are used only where that cannot change a result."""
    if workload.folder:
        look_in(workload.folder)
    for path in job.recipes[0].paths:
        estimator_class(path)
    hold_to_one_core(job.recipes[0])
    try:
        with np.errstate(all="ignore"):
            by_fold = [
                _fit_fold(workload, replace(job, train_rows=0) if index else job, fold, threads)
                for index, fold in enumerate(job.folds)
            ]
    except (Exception, SystemExit) as error:
        if len(job.recipes) > 1:  # one bad candidate must not take the others with it
            return [run_job(workload, replace(job, recipes=[recipe]), threads)[0] for recipe in job.recipes]
        about_input = isinstance(error, ValueError | TypeError)
        return [JobResult(error=error_text(error, with_type=not about_input), may_pass=not about_input)]
    return [_over_folds(fits) for fits in zip(*by_fold, strict=True)]


def run_remotely(workload: Workload, job: Job) -> list[JobResult]:
    """A user's estimator that cannot be pickled stays behind, and is fitted again if it is needed."""
    fits = run_job(workload, job)
    if job.final and not job.recipes[0].trusted:
        try:
            pickle.dumps(fits[0].pipeline)
        except Exception:
            fits[0].pipeline = None
    return fits


def hold_to_one_core(recipe: Recipe) -> None:
    """Sums in one order give the same figures on any number of cores. OpenMP's limit holds for one thread only."""
    _thread_pools(recipe.path).limit(limits=1)


@cache
def _thread_pools(_loaded_for: str) -> Any:
    return ThreadpoolController()


def _over_folds(fits: Sequence[JobResult]) -> JobResult:
    return replace(
        fits[0],
        outputs={name: joined([fit.outputs[name] for fit in fits if name in fit.outputs]) for name in fits[0].outputs},
        unconverged=sum(fit.unconverged for fit in fits),
        empty=[name for fit in fits for name in fit.empty],
    )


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


def _fit_fold(workload: Workload, job: Job, fold: Fold, threads: int) -> list[JobResult]:
    fold, recipe = _thinned(fold, job.share, workload), job.recipes[0]
    if recipe.logarithm:
        fits = _fit_plainly(workload.with_logarithm(recipe.logarithm), job, fold, threads)
        return [_wrapped(workload, recipe, fold, fit, Exponential(recipe.logarithm)) for fit in fits]
    fits = _fit_plainly(workload, job, fold, threads)
    if not recipe.calibrate:
        return fits
    inner, known = workload.inner_folds(fold.train), _known_classes(workload, fold.train)[0]
    by_fold = [_fit_plainly(workload, Job(job.recipes, inner), each, threads) for each in inner]
    rows = np.concatenate([each.held_out for each in inner])
    scores = (_over_folds(own).outputs[HELD_OUT] for own in zip(*by_fold, strict=True))
    maps = (Calibration(recipe.calibrate, workload, known, rows, own) for own in scores)
    return [_wrapped(workload, recipe, fold, fit, own) for fit, own in zip(fits, maps, strict=True)]


def _wrapped(
    workload: Workload, recipe: Recipe, fold: Fold, fit: JobResult, by: Calibration | Exponential
) -> JobResult:
    fit = replace(fit, outputs={name: by.output(output) for name, output in fit.outputs.items()})
    if (pipeline := fit.pipeline) is None:
        return fit
    assert workload.target is not None
    # The wrapper's own fit learns nothing but the classes, from a row of each.
    some = np.unique(workload.target[fold.train], return_index=True)[1] if workload.classifies else slice(2)
    rows, target = (
        take_rows(workload.frames_for(recipe)["labelled"], fold.train[some]),
        workload.target[fold.train[some]],
    )
    if recipe.template and not recipe.steps:
        return replace(fit, pipeline=by.around(pipeline, as_form(rows, recipe.template.form), target))
    last = by.around(pipeline[-1], pipeline[:-1].transform(rows), target)
    return replace(fit, pipeline=Pipeline([*pipeline.steps[:-1], ("model", last)]))


def _fit_plainly(workload: Workload, job: Job, fold: Fold, threads: int) -> list[JobResult]:
    """No fitted estimator outlives this call, but for a final job's."""
    recipe = job.recipes[0]
    if recipe.steps is None:
        return [_fit_template(workload, job, fold)]
    prepared = workload.prepared(recipe.steps, fold, final=job.final)
    labelled = takes_labels(recipe.path) and (job.final or recipe.template is not None)
    training, known = _training_set(workload, recipe, prepared, fold.train, threads, labelled=labelled)
    own = sampled(np.arange(len(fold.train)), job.train_rows, workload.seed)
    fit = JobResult(empty=prepared.empty, train_rows=fold.train[own].tolist())
    sharing = sharing_named(named) if (named := recipe.family.sharing) else None
    if job.final:
        estimator = sharing.fit_one(recipe.params, training) if sharing else training.fit(recipe.params)
        fit.unconverged = _ran_out(estimator, recipe)
        if not labelled:
            estimator = with_labels(estimator, workload.labels[known] if len(known) else None, prepared.train.shape[1])
        return [_answered(workload, job, fold, Pipeline([*prepared.preprocessor.steps, ("model", estimator)]), fit)]
    stack = sparse.vstack if sparse.issparse(prepared.train) else np.vstack
    rows = stack([prepared.held_out, prepared.train[own]])
    if sharing and (len(job.recipes) > 1 or (sharing.helps_one and sharing.varies(recipe.params, len(fold.train)))):
        outputs = sharing.outputs([each.params for each in job.recipes], training, rows)
    elif workload.task == "clustering":
        outputs = [partition(training.make(recipe.params), training.matrix, workload.seed)]
    else:
        estimator = training.fit(recipe.params)
        fit.unconverged = _ran_out(estimator, recipe)
        outputs = [(own_answer if labelled else answer)(estimator, rows, classifies=workload.classifies)]
    if workload.task == "clustering":
        judged = (partition_figures(output, prepared.train, workload, job.figures) for output in outputs)
        return [replace(fit, outputs={HELD_OUT: Output(labels)}, figures=figures) for labels, figures in judged]
    held = len(fold.held_out)
    parts = {HELD_OUT: slice(held)} | ({TRAIN: slice(held, None)} if len(own) else {})
    outputs = [aligned(output, known, len(workload.classes), workload.positive) for output in outputs]
    return [replace(fit, outputs={name: part_of(output, at) for name, at in parts.items()}) for output in outputs]


def _known_classes(workload: Workload, rows: Ints) -> tuple[Ints, Ints]:
    """The classes that these rows have, in the order of their labels as in scikit-learn, and each row's place in it."""
    assert workload.target is not None
    target, order = workload.target[rows], np.argsort(workload.labels)
    known = order[np.bincount(target, minlength=len(order))[order] > 0]
    place = np.zeros(len(order), dtype=np.intp)
    place[known] = np.arange(len(known))
    return known, place[target]


def _training_set(
    workload: Workload, recipe: Recipe, prepared: Prepared, rows: Ints, threads: int, *, labelled: bool
) -> tuple[TrainingSet, Ints]:
    """With it, the positions of the classes that these rows have."""
    target = None if workload.task == "clustering" else take(workload.target, rows)
    known: Ints = np.empty(0, dtype=int)
    values: Array = known  # what the estimator is to call each known class
    if workload.classifies and target is not None:
        known, numbered = _known_classes(workload, rows)
        values = workload.labels[known] if labelled else np.arange(len(known))
        target = values[numbered]

    def make(params: Params) -> Any:
        if isinstance(stated := params.get("class_weight"), dict):
            weights = {_class_at(str(label), workload.classes): weight for label, weight in stated.items()}
            by_value = {value: weights.get(at, 1) for at, value in zip(known.tolist(), values.tolist(), strict=True)}
            params = {**params, "class_weight": by_value}
        if prepared.categorical:
            params = {**params, **native_parameters(recipe.path, prepared.categorical, prepared.train.shape[1])}
        return recipe.make(params, workload.seed)

    matrix = prepared.train if recipe.trusted else prepared.train.copy()  # it may write to its input
    return TrainingSet(matrix, target, take(workload.weight, rows), len(known), make, threads), known


def _class_at(label: str, classes: tuple[str, ...]) -> int:
    if (position := find_label(label, classes)) is None:
        raise ValueError(f"class_weight names no class '{label}'. {did_you_mean(label, classes)}")
    return position


def _fit_template(workload: Workload, job: Job, fold: Fold) -> JobResult:
    """A user's estimator, on the rows as they came and with the user's own labels."""
    recipe, target, labels = job.recipes[0], take(workload.target, fold.train), None
    assert recipe.template is not None and target is not None
    if workload.classifies and recipe.path.startswith("xgboost."):
        known, target = _known_classes(workload, fold.train)
        labels = workload.labels[known]
    elif workload.classifies:
        target = workload.labels[target]
    rows, weight = take_rows(workload.raw["labelled"], fold.train), take(workload.weight, fold.train)
    estimator = recipe.template.fit(recipe.make(recipe.params, workload.seed), rows, target, weight)
    own = sampled(fold.train, job.train_rows, workload.seed).tolist()
    fit = JobResult(train_rows=own, unconverged=_ran_out(last_step(estimator)[1], recipe))
    return _answered(workload, job, fold, estimator if labels is None else with_labels(estimator, labels, 1), fit)


def _answered(workload: Workload, job: Job, fold: Fold, pipeline: Any, fit: JobResult) -> JobResult:
    recipe = job.recipes[0]
    sides = dict(workload.frames_for(recipe))
    rows = sides.pop("labelled")
    asked = {HELD_OUT: take_rows(rows, fold.held_out), TRAIN: take_rows(rows, np.array(fit.train_rows, dtype=int))}
    asked = {} if workload.task == "clustering" else asked | sides if job.final else asked
    outputs = {name: pipeline_output(pipeline, recipe, frame, workload) for name, frame in asked.items() if len(frame)}
    return replace(fit, outputs=outputs, pipeline=pipeline if job.final else None)


def pipeline_output(
    pipeline: Any, recipe: Recipe, rows: Frame, workload: Workload, ask: Callable[..., Output] = own_answer
) -> Output:
    labels = workload.labels.tolist()
    known = np.array([labels.index(label) for label in pipeline.classes_] if workload.classifies else [], dtype=int)
    form = recipe.template.form if recipe.template and not recipe.steps else "frame"
    dense = not (recipe.steps and recipe.steps.sparse)
    width = getattr(last_step(pipeline)[1], "n_features_in_", 0) * dense

    def batch(at: slice) -> Output:
        output = ask(pipeline, as_form(take_rows(rows, at), form), classifies=bool(labels))
        return aligned(output, known, len(labels), workload.positive)

    return in_batches(batch, len(rows), max(_BATCH_CELLS // max(width, workload.width, 1), 1))


def _ran_out(estimator: Any, recipe: Recipe) -> bool:
    """Read from the estimator, as a warning cannot be traced to one of several threads."""
    if recipe.family.name == "hist_gradient_boosting":  # there, an iteration is a tree
        return False
    limit, used = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    return isinstance(limit, int) and limit > 0 and used is not None and bool(np.max(used) >= limit)
