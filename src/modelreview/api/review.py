"""What `run` and `evaluate` return."""

import io
import shutil
import tempfile
import threading
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl
from pydantic import PrivateAttr

from modelreview import report
from modelreview.core.documents import FORMATS
from modelreview.core.errors import InputError, Problem, did_you_mean, quoted
from modelreview.core.progress import Warnings
from modelreview.core.wording import counted, figure_text
from modelreview.result.root import Result
from modelreview.store.predictions import write_predictions

if TYPE_CHECKING:
    from modelreview.runner.stages import Run

_FIGURE = ("value", "low", "high")
_COLUMNS = {
    "metrics": ("model", "part", "metric", *_FIGURE),
    "slices": ("model", "column", "slice", "rows", "metric", *_FIGURE),
    "gates": ("status", "rule", "observed", "firm", "where", "reason"),
    "findings": ("code", "severity", "model", "columns", "headline", "message", "waived"),
    "candidates": ("model", "value", "train", "best", "stopped_after", "adjusted", "error"),
}


class _Live:
    """What stays in memory beside the result. A copy shares it, and a pickle leaves it behind."""

    def __init__(self, run: "Run | None" = None) -> None:
        self._run = run

    def __reduce__(self) -> tuple[Any, ...]:
        return _Live, ()

    def __deepcopy__(self, _memo: Any) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Live)

    @property
    def run(self) -> "Run":
        if self._run is None:
            raise InputError(Problem("a review that was pickled has its figures alone. Pickle its estimator apart."))
        return self._run

    @cached_property
    def estimator(self) -> Any:
        from modelreview.modeling.export.estimator import selected_estimator

        return selected_estimator(self.run.fitted, self.run.dataset)


class Review(Result):
    """The fields of result.json, and the selected model, tables and documents."""

    _live: _Live = PrivateAttr(default_factory=_Live)

    @classmethod
    def of(cls, run: "Run") -> "Review":
        review = cls.model_construct(**dict(run.result))
        review._live = _Live(run)
        return review

    @property
    def estimator(self) -> Any:
        """The selected model, fitted. None if it is a column of predictions, or lives in another environment."""
        return self._live.estimator

    def table(self, name: str) -> Any:
        """`metrics`, `slices`, `gates`, `findings`, `candidates` or `predictions`, as a pandas frame."""
        import pandas as pd

        if name == "predictions":
            file, run = io.BytesIO(), self._live.run
            write_predictions(file, run.dataset, run.fitted.predictions, threading.Event())
            return pd.DataFrame({column.name: column.to_numpy() for column in pl.read_parquet(file.getvalue())})
        if name not in _COLUMNS:
            raise InputError(Problem(f"there is no table '{name}'. {did_you_mean(name, [*_COLUMNS, 'predictions'])}"))
        rows = list(self._rows(name))
        tuned = [key for row in rows for key in row] if name == "candidates" else []
        return pd.DataFrame(rows, columns=list(dict.fromkeys([*_COLUMNS[name], *tuned])))

    def _rows(self, table: str) -> Iterator[dict[str, Any]]:
        if table in ("gates", "findings"):
            yield from (record.model_dump() for record in getattr(self, table))
        for name, model in self.models.items():
            if table == "metrics":
                for part in ("test", "validation", "cv", "train", "reference"):
                    for metric, figure in getattr(model, part).items():
                        yield {"model": name, "part": part, "metric": metric, **vars(figure)}
            for column, slices in model.slices.items() if table == "slices" else ():
                for value, each in slices.items():
                    place = {"model": name, "column": column, "slice": value, "rows": each.rows}
                    yield from (place | {"metric": metric, **vars(f)} for metric, f in each.metrics.items())
            for at, candidate in enumerate(model.candidates if table == "candidates" else ()):
                best = model.tuning is not None and model.tuning.best == at
                figures = candidate.model_dump(include=set(_COLUMNS[table]))
                yield {**candidate.params, "model": name, "best": best, **figures}

    def save(self, path: Path | str) -> Path:
        """Write one document, in the format that the path's suffix names."""
        path = Path(path).expanduser()
        formats = {Path(each.file).suffix: name for name, each in FORMATS.items() if Path(each.file).suffix}
        if (suffix := path.suffix.lower()) not in (known := [*formats, ".json"]):
            raise InputError(Problem(f"'{path.name}' names no format. End it with one of {quoted(known)}."))
        with tempfile.TemporaryDirectory() as folder:  # so that a fault leaves an earlier file as it was
            if name := formats.get(suffix):
                report.check_can_render([name])
                report.write_documents(self, Path(folder), [name], Warnings())
            else:
                Path(folder, "result.json").write_bytes(self.to_json().encode())
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(folder, FORMATS[name].file if name else "result.json"), path)
        return path

    def _repr_html_(self) -> str:
        return report.notebook_html(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))

    def __repr__(self) -> str:
        info, model = self.metrics[self.metric], self.model
        figure = model.test.get(self.metric) or model.validation.get(self.metric)
        shown = f", {self.metric} {figure_text(figure, info)}" if figure else ""
        return f"<Review of {self.selected!r}: verdict {self.verdict}{shown}, {counted(len(self.findings), 'finding')}>"

    __str__ = __repr__
