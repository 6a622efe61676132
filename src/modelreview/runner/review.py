"""The ways into a review. The stages load only once the spec is read, so that a fault in it is told at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modelreview import data
from modelreview.core.errors import InputError, Problem
from modelreview.core.progress import Progress
from modelreview.runner.options import RunOptions
from modelreview.spec.loader import load_spec
from modelreview.spec.root import Spec

if TYPE_CHECKING:
    from modelreview.runner.stages import ReviewPlan, Run

SpecInput = Path | str | Mapping[str, Any]


def run_review(source: SpecInput, options: RunOptions, progress: Progress) -> "Run":
    with opened(source, options) as spec:
        from modelreview import report

        report.check_can_render(options.formats)
        with report.warm_up(report.engines_of(options.formats)):
            from modelreview.modeling.execution.head_start import head_start
            from modelreview.runner import stages

            out = options.out or Path("reports", "review" if isinstance(source, Mapping) else Path(source).stem)
            with head_start(spec, options.jobs, options.cluster):
                return stages.run(spec, options, out if options.write else None, progress)


def plan_review(source: SpecInput, options: RunOptions) -> "ReviewPlan":
    """What a run would do. Fits nothing and runs no user code."""
    with opened(source, options) as spec:
        from modelreview.runner import stages

        return stages.dry_run(spec, options)


@contextmanager
def opened(source: SpecInput, options: RunOptions) -> Iterator[Spec]:
    """The spec. A problem that a stage finds with one of its keys leaves here with that key's file and line."""
    loaded = load_spec(
        source,
        options.overrides,
        options.data,
        more_rules=_unknown_waivers,
        further_problems=lambda spec: data.column_problems(spec, options.frame),
    )
    try:
        yield loaded.spec
    except InputError as error:
        raise loaded.places.locate(error) from error


def _unknown_waivers(spec: Spec) -> list[Problem]:
    if not spec.waive:
        return []
    from modelreview.analysis.checks import waiver_problems

    return waiver_problems(spec)
