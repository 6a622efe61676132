"""Writing a stored run's report again. It needs neither the data nor scikit-learn."""

import secrets
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from modelreview import report
from modelreview.core.documents import FORMATS, NO_DOCUMENT
from modelreview.core.errors import InputError, Problem, ReviewError
from modelreview.core.progress import Progress
from modelreview.result.root import Records, Result
from modelreview.runner.diff import open_run
from modelreview.spec.loader import Places, read_document
from modelreview.spec.root import Spec
from modelreview.spec.validation import validate
from modelreview.store.runs import stamp
from modelreview.store.writing import check_writable

_WORDS = ("title", "about", "report")
# Stands in for the keys that a spec requires and that a report does not read.
_UNUSED = {"task": "regression", "data": {}, "models": {"unused": {}}}


def render_again(run: Path, spec: Path | None, out: Path | None, formats: Sequence[str], progress: Progress) -> Path:
    """Returns the new folder."""
    if set(formats) <= {NO_DOCUMENT}:
        raise InputError(Problem(f"{NO_DOCUMENT} is no document. Choose from {', '.join(FORMATS)}.", place="--format"))
    out = out or Path("reports", "rendered", stamp(datetime.now(UTC)))
    check_writable(out)
    if out.is_dir() and any(out.iterdir()):
        raise InputError(
            Problem(f"{out} has files in it, and none is ever overwritten. Name a new folder.", place="--out")
        )
    result = open_run(run, progress)
    if spec:
        result = _reworded(result, spec, progress)
    report.check_can_render(formats)

    draft = out / f".draft-{secrets.token_hex(8)}"
    try:
        draft.mkdir(parents=True)
        with report.warm_up(report.engines_of(formats)):
            report.write_documents(result, draft, formats, progress)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    except OSError as error:
        raise ReviewError(f"cannot write the report in {out}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return out


def _reworded(result: Result, path: Path, progress: Progress) -> Result:
    """A whole spec gives all three keys, as it would in a run; a file with only some of them changes only those."""

    document = read_document(path)
    if not isinstance(document.tree, dict):
        raise InputError(Problem("expected a spec, or a YAML file with title, about or report.", place=str(path)))
    words = {key: value for key, value in document.tree.items() if key in _WORDS or key not in Spec.model_fields}
    checked = validate(words | _UNUSED, path.resolve().parent)
    try:
        if document.problems or checked.problems or checked.spec is None:
            raise InputError(*document.problems, *checked.problems)
        fresh: dict[str, Any] = dict(zip(_WORDS, report.presentation(checked.spec), strict=True))
    except InputError as error:
        raise Places(document, {}).locate(error) from error

    update = {key: value for key, value in fresh.items() if key in words or "task" in document.tree}
    for key in ("sample_rows", "worst_errors") if "report" in update else ():
        wanted: int = getattr(checked.spec.report, key)
        held: Records | None = getattr(result, key)
        if wanted and held is None:
            progress.warn(f"report.{key} has no effect: the run kept no such records. They need a new run.")
        update[key] = held.model_copy(update={"rows": held.rows[:wanted]}) if held and wanted else None
    return result.model_copy(update=update)
