"""A pipeline that was trained here."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

import numpy as np

from modelreview.core.errors import ReviewError
from modelreview.core.predictions import Output, joined
from modelreview.families.kernels import by_products, takes_products
from modelreview.modeling.execution.cache import FitCache
from modelreview.modeling.execution.jobs import TRAIN, Job, JobResult, hold_to_one_core, pipeline_output, run_job
from modelreview.modeling.execution.workload import Workload, frame_digest
from modelreview.modeling.outputs import on_one_core, own_answer
from modelreview.modeling.predictors.interface import Frame, Predictor, Table

_PARTS, _FEWEST_IN_A_PART = 4, 5_000  # not by the cores, so that no figure can depend on them


class TrainedPredictor(Predictor):
    """The cache holds answers and never a model. So where the fit came from it, the first new question fits again."""

    def __init__(self, workload: Workload, job: Job, fit: JobResult, cache: FitCache | None, cores: int = 1) -> None:
        self._workload, self._job, self._fit, self._cache, self._cores = workload, job, fit, cache, cores
        self.recipe = job.recipes[0]
        self.columns = tuple(map(str, workload.frames_for(self.recipe)["labelled"].columns))
        if job.recipes[0].family.consults_rows:
            self.cost = len(job.folds[0].train) * (workload.width + 100)

    @cached_property
    def estimator(self) -> Any:
        if self._fit.pipeline is not None:
            return self._fit.pipeline
        with on_one_core():
            (again,) = run_job(self._workload, self._job)
        if again.error or not _alike([again.outputs.get(TRAIN), self._fit.outputs.get(TRAIN)]):
            raise ReviewError(
                f"{self._job.recipes[0].path} was fitted again, and {again.error or 'gave other predictions'}. Let it "
                "take a random_state, or run with --no-cache --jobs 1."
            )
        return again.pipeline

    def frame(self, table: Table = "labelled") -> Frame | None:
        return self._workload.frames_for(self.recipe).get(table)

    def answer(self, rows: Frame) -> Output:
        key = self._cache.key(self._job, frame_digest(rows)) if self._cache else ""
        if kept := self._cache and self._cache.get(key):
            return kept[0].outputs["asked"]
        recipe = self.recipe
        by_row = recipe.family.by_row and recipe.trusted and recipe.steps and not recipe.template
        output = pipeline_output(self.estimator, recipe, rows, self._workload, self._in_parts if by_row else own_answer)
        if self._cache:
            self._cache.put(key, [JobResult({"asked": output})])
        return output

    def _in_parts(self, pipeline: Any, rows: Frame, *, classifies: bool) -> Output:
        """As `own_answer`, on several cores."""
        recipe, model, matrix = self.recipe, pipeline[-1], pipeline[:-1].transform(rows)
        with ThreadPoolExecutor(self._cores, initializer=hold_to_one_core, initargs=(recipe,)) as pool:
            if takes_products(model, matrix) and (output := by_products(model, self._training_matrix, matrix, pool)):
                return output
            size = max(-(-len(rows) // _PARTS), _FEWEST_IN_A_PART)
            parts = (matrix[start : start + size] for start in range(0, len(rows), size))
            return joined(list(pool.map(partial(own_answer, model, classifies=classifies), parts)))

    @cached_property
    def _training_matrix(self) -> Any:
        assert self.recipe.steps is not None
        return self._workload.prepared(self.recipe.steps, self._job.folds[0], final=True).train


def _alike(outputs: Sequence[Output | None]) -> bool:
    values: list[Any] = [o.predicted if o.score is None else o.score for o in outputs if o]
    return len(values) < 2 or np.allclose(values[0], values[1])
