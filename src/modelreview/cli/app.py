"""The commands and their options. A command returns its exit status."""

import json
import shlex
from datetime import date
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
from modelreview.cli.terminal import ask_passphrase, say, say_json, table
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
    save_model: Annotated[bool, Option("--save-model", help="Keep the selected model in the run's folder.")] = False,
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
        save_model=save_model,
    )
    with reporting(quiet=quiet) as progress:
        result = run_review(spec, options, progress).result

    from modelreview.cli.results import show_result, show_trouble

    if as_json:
        say_json(result.to_json())
    if as_json or quiet:
        show_trouble(result)
    else:
        show_result(result)
    return int(result.verdict == "fail")


@app.command()
def predict(
    run: RunFolder,
    data: Annotated[Path, Argument(metavar="DATA", help="The table to score. It needs no target.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .csv or .parquet file to write.")],
    trust: Trust = False,
    quiet: Quiet = False,
    debug: Debug = False,
) -> None:
    """Score a table with the model that 'run --save-model' kept."""
    from modelreview.core.wording import counted
    from modelreview.runner import predict as scoring

    rows = scoring.predict(run, data, output, trust=trust)
    if not quiet:
        say(f"Wrote {output}, with {counted(rows, 'row')}")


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
    probability: Annotated[
        list[str] | None,
        Option("--probability", metavar="[CLASS=]COLUMN", help="A column with a model's probability. Can be repeated."),
    ] = None,
    score: Annotated[
        list[str] | None, Option("--score", metavar="COLUMN", help="A column with a number that ranks the rows.")
    ] = None,
    prediction: Annotated[
        list[str] | None, Option("--prediction", metavar="COLUMN", help="A column with the predicted label or number.")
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
        if data or target or positive or task or no_header or overrides or probability or score or prediction:
            raise InputError(Problem("--example copies a finished spec, so only --output goes with it."))
        written = starting.copy_example(example, output)
    elif data is None:
        ways = "modelreview init DATA --target COLUMN, or modelreview init --example breast-cancer"
        raise InputError(Problem(f"name a table or an example: {ways}"))
    else:
        reading = [*(["data.header=false"] if no_header else []), *(overrides or [])]
        outputs = {"probability": probability or [], "score": score or [], "prediction": prediction or []}
        written = starting.draft(data, target, output, positive=positive, task=task, overrides=reading, outputs=outputs)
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
def sign(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a PDF that another person has signed.")],
    key: Annotated[Path, Option("--key", metavar="FILE.p12", help="Your key and certificate, as PKCS#12.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.pdf", help="The signed copy; a new file.")],
    reason: Annotated[str | None, Option("--reason", metavar="TEXT", help="What you sign for.")] = None,
    debug: Debug = False,
) -> None:
    """Write a signed copy of a run's PDF. The passphrase is in MODELREVIEW_PASSPHRASE, or is asked for."""
    from modelreview.runner.sign import sign_report

    sign_report(run, key, output, ask_passphrase, reason)
    say(f"Wrote {output}")


@app.command()
def verify(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a signed PDF.")],
    root: Annotated[
        list[Path] | None, Option("--root", metavar="CERTIFICATE.pem", help="For a PDF: the authority that you trust.")
    ] = None,
    rerun: Annotated[bool, Option("--rerun", help="Also compute the figures again, and compare them.")] = False,
    data: Data = None,
    trust: Trust = False,
    jobs: Jobs = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> int:
    """Check that no file of a run was changed, or that a PDF's signatures hold."""
    from modelreview.cli.runs import show_signatures, show_verification
    from modelreview.runner.options import checked_options
    from modelreview.runner.verify import verify_run

    if root or run.suffix.lower() == ".pdf":
        from modelreview.runner.sign import verify_signatures

        if rerun or data:
            raise InputError(Problem("only a run's folder can be computed again. Give that.", place="--rerun"))
        signatures, faults = verify_signatures(run, root or [])
        if faults or not quiet:
            show_signatures(run, signatures, faults)
        return int(bool(faults))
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
def portfolio(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder with review folders under it, such as reports.")],
    out: Annotated[Path | None, Option("--out", metavar="DIR", help="Where to write. [default: DIR]")] = None,
    formats: Annotated[
        list[str] | None, Option("--format", metavar="LIST", help="html, pdf or both. [default: html,pdf]")
    ] = None,
    as_json: AsJson = False,
    as_of: AsOf = None,
    every: Annotated[
        int | None,
        Option("--every", metavar="DAYS", min=1, help="A review is overdue after this. [default: by its own rhythm]"),
    ] = None,
    debug: Debug = False,
) -> None:
    """Write one page over many models' reviews, the worst first."""
    from modelreview.runner.portfolio import make_portfolio, portfolio_records

    # --json alone is a query, and writes nothing.
    wanted = listed_formats(formats) if formats or out or not as_json else []
    survey, written = make_portfolio(folder, out or folder, wanted, as_of or date.today(), every)
    if as_json:
        say_json(json.dumps(portfolio_records(survey), ensure_ascii=False))
    for path in [] if as_json else written:
        say(f"Wrote {path}")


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
