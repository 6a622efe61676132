"""The commands and their options. A command returns its exit status."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from modelreview.cli.arguments import (
    AsJson,
    AsOf,
    Data,
    Debug,
    Formats,
    Jobs,
    Overrides,
    Quiet,
    RunFolder,
    SpecFile,
    Trust,
    listed_formats,
)
from modelreview.cli.progress import reporting
from modelreview.cli.terminal import say, say_json, table
from modelreview.core.errors import InputError, Problem
from modelreview.core.version import VERSION

# Plain help: Rich's takes longer to import than all else that --help does.
app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done, 1 the verdict is fail, 2 the spec, the data or the call is wrong, 3 anything else.",
)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"modelreview {VERSION}")
        raise Exit


@app.callback()
def modelreview(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    debug: Debug = False,
) -> None:
    """Turn one YAML spec into a model-evaluation report.

    To begin: modelreview init DATA --target COLUMN, or modelreview init --example breast-cancer
    """


@app.command()
def run(
    spec: SpecFile,
    out: Annotated[
        Path | None, Option("--out", metavar="DIR", help="Where the runs are kept. [default: reports/<spec's name>]")
    ] = None,
    data: Data = None,
    overrides: Overrides = None,
    formats: Formats = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
    as_of: AsOf = None,
    trust: Trust = False,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the fit cache.")] = False,
    cluster: Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="Fit on this Dask scheduler.")] = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> int:
    """Evaluate a spec, and write one new run folder."""
    from modelreview.runner.options import checked_options
    from modelreview.runner.review import run_review

    options = checked_options(
        out=out,
        data=data,
        overrides=overrides or (),
        formats=listed_formats(formats),
        jobs=jobs,
        as_of=as_of,
        trust=trust,
        cache=not no_cache,
        cluster=cluster,
    )
    with reporting(quiet=quiet) as progress:
        result = run_review(spec, options, progress)

    from modelreview.cli.results import show_failure, show_result

    if as_json:
        say_json(result.to_json())
    if as_json or quiet:
        show_failure(result)
    else:
        show_result(result)
    return int(result.verdict == "fail")


@app.command()
def check(
    spec: SpecFile,
    data: Data = None,
    overrides: Overrides = None,
    as_of: AsOf = None,
    trust: Annotated[bool, Option("--trust", help="Accepted as for run; check runs no code either way.")] = False,
    debug: Debug = False,
) -> None:
    """Validate a spec against its data, and print the plan."""
    from modelreview.runner.options import checked_options
    from modelreview.runner.review import plan_review

    with reporting(quiet=True):
        plan = plan_review(spec, checked_options(data=data, overrides=overrides or (), as_of=as_of))

    from modelreview.cli.plan import show_plan

    stated = [("--data", data), *(("--set", override) for override in overrides or []), ("--as-of", as_of)]
    again = [word for option, value in stated if value for word in (option, str(value))]
    show_plan(plan, ["modelreview", "run", str(spec), *again])


@app.command()
def init(
    data: Annotated[Path | None, Argument(metavar="DATA", help="Your table.")] = None,
    target: Annotated[str | None, Option("--target", metavar="COLUMN", help="The column to predict.")] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="SPEC", help="The spec, or its folder. [default: <table's name>.yaml]"),
    ] = None,
    example: Annotated[
        str | None, Option("--example", metavar="NAME", help="Copy an example from 'modelreview list examples'.")
    ] = None,
    positive: Annotated[str | None, Option("--positive", metavar="LABEL", help="The class of interest.")] = None,
    task: Annotated[
        str | None, Option("--task", metavar="TASK", help="classification, regression or clustering.")
    ] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data; columns are column_1, column_2, ...")
    ] = False,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="data.KEY=VALUE", help="How to read the table, such as data.missing=[-200]."),
    ] = None,
    debug: Debug = False,
) -> None:
    """Write a spec for your table, or copy an example."""
    from modelreview.runner import init as starting

    if example is not None:
        if data or target or positive or task or no_header or overrides:
            raise InputError(Problem("--example copies a finished spec, so only --output goes with it."))
        written = starting.copy_example(example, output)
    elif data is None:
        ways = "modelreview init DATA --target COLUMN, or modelreview init --example breast-cancer"
        raise InputError(Problem(f"name a table or an example: {ways}"))
    else:
        reading = [*(["data.header=false"] if no_header else []), *(overrides or [])]
        written = starting.draft(data, target, output, positive=positive, task=task, overrides=reading)
    for path in written:
        say(f"Wrote {path}")
    say(f"modelreview run {shlex.quote(str(written[0]))}", label="Next:")


@app.command()
def render(
    run: RunFolder,
    spec: Annotated[
        Path | None, Option("--spec", metavar="SPEC", help="Take the title, about and report keys from this spec.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", metavar="DIR", help="A new folder. [default: reports/rendered/<time stamp>]")
    ] = None,
    formats: Formats = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> None:
    """Write a run's report again, from result.json alone."""
    from modelreview.runner.rerender import render_again

    with reporting(quiet=quiet) as progress:
        folder = render_again(run, spec, out, listed_formats(formats), progress)
    for path in [] if quiet else sorted(folder.iterdir()):
        say(f"Wrote {path}")


@app.command()
def verify(
    run: RunFolder,
    rerun: Annotated[bool, Option("--rerun", help="Also compute the figures again, and compare them.")] = False,
    data: Data = None,
    trust: Trust = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> int:
    """Check that no file of a run was changed."""
    from modelreview.cli.runs import show_verification
    from modelreview.runner.options import checked_options
    from modelreview.runner.verify import verify_run

    if data and not rerun:
        raise InputError(Problem("the data is read only to compute the figures again. Add --rerun.", place="--data"))
    options = checked_options(data=data, trust=trust, jobs=jobs) if rerun else None
    with reporting(quiet=quiet) as progress:
        verification = verify_run(run, options, progress)
    if verification.faults or not quiet:
        show_verification(verification)
    return int(bool(verification.faults))


@app.command()
def history(
    out: Annotated[Path, Argument(metavar="DIR", help="The folder that holds a spec's runs: reports/<spec>.")],
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """List a spec's runs, oldest first."""
    from modelreview.cli.runs import show_history, warn_of_damage
    from modelreview.runner.history import history_records, history_rows, read_history

    runs = read_history(out)
    if as_json:
        say_json(json.dumps(history_records(runs, out), ensure_ascii=False))
        warn_of_damage(runs)
    else:
        show_history(history_rows(runs), out)


@app.command()
def diff(
    before: Annotated[Path, Argument(metavar="RUN", help="The earlier run's folder.")],
    after: Annotated[Path, Argument(metavar="RUN", help="The later run's folder.")],
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Show what changed between two runs."""
    from modelreview.cli.runs import show_difference
    from modelreview.runner.diff import diff_runs

    with reporting(quiet=True) as progress:
        difference = diff_runs(before, after, progress)
    if as_json:
        say_json(json.dumps([change.model_dump() for change in difference.changes], ensure_ascii=False))
    else:
        show_difference(difference)


@app.command("list")
def list_names(
    what: Annotated[Literal["models", "metrics", "checks", "examples"], Argument(help="What to list.")],
    debug: Debug = False,
) -> None:
    """List the models, metrics, checks or examples."""
    from modelreview.runner.catalogue import catalogue

    header, *rows = catalogue(what)
    table(header, rows)


@app.command()
def schema(debug: Debug = False) -> None:
    """Print the spec's JSON Schema, for editors."""
    from modelreview.runner.init import schema_text

    say_json(schema_text())
