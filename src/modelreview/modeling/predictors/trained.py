"""A pipeline that was trained here."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from modelreview.core.errors import ReviewError
from modelreview.core.predictions import Output
from modelreview.modeling.execution.cache import FitCache
from modelreview.modeling.execution.jobs import TRAIN, Job, JobResult, pipeline_output, run_job
from modelreview.modeling.execution.workload import Workload, frame_digest
from modelreview.modeling.outputs import on_one_core
from modelreview.modeling.predictors.interface import Frame, Predictor, Table


class TrainedPredictor(Predictor):
    """The cache holds answers and never a model. So where the fit came from it, the first new question fits again."""

    def __init__(self, workload: Workload, job: Job, fit: JobResult, cache: FitCache | None) -> None:
        self._workload, self._job, self._fit, self._cache = workload, job, fit, cache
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
        output = pipeline_output(self.estimator, self.recipe, rows, self._workload)
        if self._cache:
            self._cache.put(key, [JobResult({"asked": output})])
        return output


def _alike(outputs: Sequence[Output | None]) -> bool:
    values: list[Any] = [o.predicted if o.score is None else o.score for o in outputs if o]
    return len(values) < 2 or np.allclose(values[0], values[1])
