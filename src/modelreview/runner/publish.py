"""Writing a judged result as a new run folder."""

import threading
from concurrent.futures import ThreadPoolExecutor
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


def publish(
    result: Result,
    spec: Spec,
    dataset: Dataset,
    fitted: Fitted,
    out: Path,
    options: RunOptions,
    progress: Progress,
) -> Result:
    """Returns the result with its `folder`."""
    check_writable(out)
    for name in result.history.damaged:
        progress.warn(f"The run {name} is damaged and is left out of the history. See: modelreview verify {out / name}")
    progress.stage("Writing the run")
    stop = threading.Event()

    def save_predictions(path: Path) -> str:
        try:
            write_predictions(path, dataset, fitted.predictions, stop)
        except PolarsError as error:  # how Polars reports a full disk
            raise OSError(f"the disk may be full, as {PREDICTIONS} could not be written ({error})") from error
        flush(path)
        return file_sha256(path)

    try:
        with drafting(out) as draft, ThreadPoolExecutor(1) as background:
            try:
                saved = background.submit(save_predictions, draft / PREDICTIONS)
                background.submit(index_template)  # compiled while the documents' engines work
                write_spec(spec, draft / SPEC, folder=out.resolve() / "run")
                report.write_documents(result, draft, options.formats, progress)
                if options.save_model:
                    from modelreview.modeling.export.files import write_model  # which needs scikit-learn

                    write_model(draft, spec, dataset, fitted)
                known = {PREDICTIONS: saved.result()}
                (draft / RESULT).write_bytes(result.to_json().encode())
                write_manifest(draft, known)
            finally:
                stop.set()
            folder, stale = commit(draft, out, lambda runs: index_page(history_rows(runs)))
    except OSError as error:
        raise ReviewError(
            f"cannot write the run in {out}: {error.strerror or error}. Earlier runs are intact."
        ) from error
    for path in stale:
        progress.warn(f"{path} is in use, so it still shows an earlier run. This run's files are in {folder}.")
    return result.model_copy(update={"folder": folder})
