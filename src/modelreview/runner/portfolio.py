"""Every review folder under a folder, as a row each."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from modelreview import report
from modelreview.core.errors import InputError, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import counted
from modelreview.report.formats.portfolio import REVIEWS_SHOWN, Holding, Portfolio, Review, portfolio_document
from modelreview.runner.history import reasons_for_light
from modelreview.store.files import INDEX, MANIFEST, RESULT
from modelreview.store.runs import StoredRun, is_run, list_runs
from modelreview.store.summary import Summary

_WORST_FIRST = (None, "red", "amber", "grey", "green")  # None: the latest run is damaged
_YEAR = 366
_GRACE = 1.5  # of the usual time between reviews
_SHORTEST_WAIT = 7


def make_portfolio(
    folder: Path, out: Path, formats: Sequence[str], today: date, every: int | None
) -> tuple[Portfolio, list[Path]]:
    """Also returns the files that were written."""
    if other := set(formats) - {"html", "pdf"}:
        raise InputError(Problem(f"a portfolio is html or pdf, not {min(other)}.", place="--format"))
    if not folder.is_dir() or is_run(folder):
        raise InputError(Problem(f"{folder} is not a folder of reviews. Give one such as reports."))
    if formats and any(map(is_run, (out.resolve(), *out.resolve().parents))):
        raise InputError(Problem(f"{out} is inside a run, which is never changed. Choose another.", place="--out"))
    report.check_can_render(formats)
    with report.warm_up(["typesetter"] if "pdf" in formats else []), ThreadPoolExecutor(2) as pool:
        holdings = list(pool.map(lambda path: _holding(path, folder, today, every), _review_folders(folder, set())))
        if not holdings:
            raise InputError(Problem(f"there are no reviews under {folder}. Give the folder that holds them: reports."))
        holdings.sort(key=lambda row: (_WORST_FIRST.index(row.light), not row.overdue, -len(row.concerns), row.name))
        portfolio = Portfolio(holdings, today)
        documents = {out / f"portfolio.{name}": portfolio_document(portfolio, name, out) for name in formats}
    for path, content in documents.items():
        out.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return portfolio, list(documents)


def _review_folders(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Also one that has lost its runs, or cannot be opened."""
    seen.add(folder.resolve())
    try:
        inner = [Path(entry) for entry in os.scandir(folder) if entry.is_dir() and not entry.name.startswith(".")]
        runs = {path for path in inner if is_run(path)}
        has_runs = any((path / name).is_file() for path in runs for name in (RESULT, MANIFEST))
        if has_runs or ((folder / INDEX).is_file() and (runs or (folder / ".work").is_dir())):
            yield folder
    except OSError:
        yield folder
        return
    for path in sorted(set(inner) - runs):
        if path.resolve() not in seen:
            yield from _review_folders(path, seen)


def _holding(folder: Path, root: Path, today: date, every: int | None) -> Holding:
    name = folder.relative_to(root).as_posix() if folder != root else folder.resolve().name
    try:
        runs = list_runs(folder)
    except OSError as error:
        return Holding(name, folder, damage=f"the folder cannot be read ({error.strerror})")
    whole = [run.summary for run in runs if run.summary]
    if not whole:
        as_of = runs[-1].identity.as_of if runs and runs[-1].identity else None
        damage = _damage(runs[-1], runs) if runs else "its runs are gone"
        return Holding(name, folder, as_of=as_of, age=(today - as_of).days if as_of else None, damage=damage)
    # The latest run for a date stands for it. One that cannot be dated is placed by its name, which is when it ran.
    standing = list({run.identity.as_of: run for run in runs if run.identity}.values())
    standing.sort(key=lambda run: run.order)
    standing += [run for run in runs if run.identity is None and run.name > max(other.name for other in standing)]
    latest, summary = standing[-1], whole[-1]
    damaged = [run for run in runs if run.damage or run.lost]
    dates = [run.identity.as_of for run in standing if run.identity]
    age = (today - dates[-1]).days
    return Holding(
        name=name,
        folder=folder,
        title=summary.title,
        owner=summary.about.owner,
        model_id=summary.about.model_id,
        as_of=dates[-1],
        age=age,
        overdue=age > (every or _usual_wait(dates)),
        verdict=summary.verdict if latest.summary else None,
        light=summary.light if latest.summary else None,
        metric=MetricInfo(**summary.metrics[summary.metric]),
        reviews=[_review(run, summary) for run in standing[-REVIEWS_SHOWN:]],
        concerns=reasons_for_light(summary) if latest.summary else [],
        findings=sum(finding.severity != "info" and not finding.waived for finding in summary.findings),
        issues=len(summary.about.issues),
        overdue_issues=sum(issue.due is not None and issue.due < today for issue in summary.about.issues),
        damage=_damage(latest, damaged) if damaged else None,
    )


def _damage(latest: StoredRun, damaged: Sequence[StoredRun]) -> str:
    run = latest if latest in damaged else damaged[-1]
    others = f", and {counted(len(damaged) - 1, 'other run')}" * (len(damaged) > 1)
    return f"{'the latest run' if run is latest else run.name} ({run.damage or f'{run.lost[0]} is missing'}){others}"


def _review(run: StoredRun, latest: Summary) -> Review:
    summary = run.summary
    comparable = summary and not summary.identity.differs_from(latest.identity)
    figure = summary.figures.get(latest.metric) if summary and comparable else None
    return Review(run.identity.as_of if run.identity else None, summary.light if summary else None, figure)


def _usual_wait(dates: Sequence[date]) -> float:
    gaps = [(later - earlier).days for earlier, later in pairwise(dates[-REVIEWS_SHOWN:])]
    return max(_GRACE * median(gaps), _SHORTEST_WAIT) if gaps else _YEAR


def portfolio_records(portfolio: Portfolio) -> list[dict[str, Any]]:
    """What `portfolio --json` prints."""
    stated = (
        "name",
        "title",
        "owner",
        "model_id",
        "verdict",
        "light",
        "overdue",
        "findings",
        "issues",
        "overdue_issues",
    )
    return [
        {key: getattr(row, key) for key in stated}
        | {"as_of": row.as_of and row.as_of.isoformat(), "age_days": row.age, "damaged": row.damage}
        | {"lights": [review.light for review in row.reviews], "path": str(row.folder)}
        for row in portfolio.holdings
    ]
