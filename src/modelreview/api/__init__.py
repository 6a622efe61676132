"""The Python calls. Both take the command's own path; what they need loads when one is made, so --help stays quick."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import date
    from pathlib import Path

    from modelreview.api.review import Review


def run(
    spec: Path | str | Mapping[str, Any],
    *,
    data: Any = None,
    out: Path | str | None = None,
    formats: Sequence[str] = ("html", "pdf"),
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    as_of: date | str | None = None,
    trust: bool = False,
    cache: bool = True,
    cluster: str | None = None,
    save_model: bool = False,
) -> Review:
    """Evaluate a spec, write one new run folder, and return the review, whose `folder` says where that is.

    `spec` is a YAML file or a dict. `data`, a pandas or Polars frame or a file, replaces the spec's source. The other
    arguments are the command's options. A wrong spec, table or argument raises `InputError`; a failed gate raises
    nothing, and shows in `verdict`.
    """
    options = {"formats": formats, "overrides": overrides, "jobs": jobs, "as_of": as_of, "trust": trust}
    return _review(spec, data=data, out=out, cache=cache, cluster=cluster, save_model=save_model, **options)


def evaluate(
    models: Any,
    X: Any,
    y: Any = None,
    *,
    out: Path | str | None = None,
    formats: Sequence[str] = ("html", "pdf"),
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    as_of: date | str | None = None,
    trust: bool = False,
    cache: bool = True,
    cluster: str | None = None,
    save_model: bool = False,
    **keys: Any,
) -> Review:
    """Review a model, or a dict of models by name, on the rows `X` and the target `y`.

    A model is a fitted estimator, an unfitted one (which is cloned and cross-validated), an array of predictions, or a
    dict as in a spec. `X` is a pandas or Polars frame or an array; `y` has a value for each row, or names a column.
    `keys` are a spec's, such as `gates`, `slices` or `data={"positive": "fraud"}`. The other arguments are those of
    `run`, except that nothing is written without `out`.
    """
    from modelreview.api.arguments import spec_and_frame

    spec, frame = spec_and_frame(models, X, y, keys)
    options = {"overrides": overrides, "jobs": jobs, "as_of": as_of, "trust": trust, "cache": cache, "cluster": cluster}
    writing = {"out": out, "formats": formats} if out else {"write": False, "formats": ()}
    return _review(spec, data=frame, save_model=save_model, **writing, **options)


def _review(spec: Path | str | Mapping[str, Any], **options: Any) -> Review:
    from modelreview.api.objects import with_objects_held
    from modelreview.api.review import Review
    from modelreview.core.progress import Warnings
    from modelreview.runner.options import checked_options
    from modelreview.runner.review import run_review

    return Review.of(run_review(with_objects_held(spec), checked_options(**options), Warnings()))
