"""Turn one YAML spec into a model-evaluation report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from modelreview.core.errors import InputError, ReviewError
from modelreview.core.version import VERSION as __version__

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import date
    from pathlib import Path

    from modelreview.result.root import Result

__all__ = ["InputError", "ReviewError", "__version__", "run"]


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
) -> Result:
    """Evaluate a spec, write one new run folder, and return the result, whose `folder` says where that is.

    `spec` is a YAML file or a dict. `data`, a pandas or Polars frame or a file, replaces the spec's source. The other
    arguments are the command's options. A wrong spec, table or argument raises `InputError`; a failed gate raises
    nothing, and shows in `verdict`.
    """
    from modelreview.core.progress import Warnings
    from modelreview.runner.options import checked_options
    from modelreview.runner.review import run_review

    options = checked_options(
        data=data,
        out=out,
        formats=formats,
        overrides=overrides,
        jobs=jobs,
        as_of=as_of,
        trust=trust,
        cache=cache,
        cluster=cluster,
    )
    return run_review(spec, options, Warnings())
