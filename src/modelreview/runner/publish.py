"""Writing a judged result as a new run folder."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from polars.exceptions import PolarsError

from modelreview import report
from modelreview.core.dataset import Dataset
from modelreview.core.errors import ReviewError
from modelreview.core.progress import Progress
from modelreview.core.system.hashing import file_sha256
from modelreview.modeling import Fitted
from modelreview.report.formats.history import index_page, index_template
from modelreview.result.root import Result
from modelreview.runner.history import history_rows
from modelreview.runner.options import RunOptions
from modelreview.spec.root import Spec
from modelreview.store.files import PREDICTIONS, RESULT, SPEC
from modelreview.store.manifest import write_manifest
from modelreview.store.predictions import write_predictions
from modelreview.store.resolved_spec import write_spec
from modelreview.store.writing import check_writable, commit, drafting, flush


@dataclass(frozen=True)
class Draft:
    """A run folder that is not yet in its place."""

    out: Path
    folder: Path
    predictions: Future[str]  # the file's hash, once it is written


@contextmanager
def drafted(out: Path, dataset: Dataset, fitted: Fitted) -> Iterator[Draft]:
    """The predictions are written on another core, while the figures are computed from them."""
    check_writable(out)
    stop = threading.Event()

    def save_predictions(path: Path) -> str:
        try:
            write_predictions(path, dataset, fitted.predictions, stop)
        except PolarsError as error:  # how Polars reports a full disk
            raise OSError(f"the disk may be full, as {PREDICTIONS} could not be written ({error})") from error
        flush(path)
        return file_sha256(path)

    try:
        with drafting(out) as folder, ThreadPoolExecutor(1) as background:
            try:
                yield Draft(out, folder, background.submit(save_predictions, folder / PREDICTIONS))
            finally:
                stop.set()
    except OSError as error:
        raise ReviewError(
            f"cannot write the run in {out}: {error.strerror or error}. Earlier runs are intact."
        ) from error


def publish(
    result: Result,
    spec: Spec,
    dataset: Dataset,
    fitted: Fitted,
    draft: Draft,
    options: RunOptions,
    progress: Progress,
) -> Result:
    """Returns the result with its `folder`."""
    out = draft.out
    for name in result.history.damaged:
        progress.warn(f"The run {name} is damaged and is left out of the history. See: modelreview verify {out / name}")
    progress.stage("Writing the run")
    with ThreadPoolExecutor(1) as background:
        background.submit(index_template)  # compiled while the documents' engines work
        write_spec(spec, draft.folder / SPEC, folder=out.resolve() / "run")
        report.write_documents(result, draft.folder, options.formats, progress)
    if options.save_model:
        from modelreview.modeling.export.files import write_model  # which needs scikit-learn

        write_model(draft.folder, spec, dataset, fitted)
    known = {PREDICTIONS: draft.predictions.result()}
    (draft.folder / RESULT).write_bytes(result.to_json().encode())
    write_manifest(draft.folder, known)
    folder, stale = commit(draft.folder, out, lambda runs: index_page(history_rows(runs)))
    for path in stale:
        progress.warn(f"{path} is in use, so it still shows an earlier run. This run's files are in {folder}.")
    return result.model_copy(update={"folder": folder})
