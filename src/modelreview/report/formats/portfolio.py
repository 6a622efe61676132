"""portfolio.html and portfolio.pdf: a row for each model, with its lights and the trend of its main figure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from modelreview.core import wording
from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Light, Verdict
from modelreview.core.system.resources import bundled
from modelreview.report.content.words import printable, shorten
from modelreview.report.engines import submit
from modelreview.spec.base import seen_from

REVIEWS_SHOWN = 12
_MOST_IN_FULL = 40  # with more, the PDF gives each model one line
_WIDTH, _HEIGHT, _EDGE = 84, 22, 3


@dataclass(frozen=True)
class Review:
    as_of: date | None
    light: Light | None  # None: it is damaged
    figure: Estimate | None  # None also where it cannot be compared with the latest


@dataclass(frozen=True)
class Holding:
    """One model's folder of reviews."""

    name: str
    folder: Path
    title: str = ""
    owner: str | None = None
    model_id: str | None = None
    as_of: date | None = None
    age: int | None = None  # in days
    overdue: bool = False
    verdict: Verdict | None = None
    light: Light | None = None
    metric: MetricInfo | None = None
    reviews: Sequence[Review] = ()  # oldest first
    concerns: Sequence[str] = ()
    findings: int = 0
    issues: int = 0
    overdue_issues: int = 0
    damage: str | None = None

    @property
    def spells(self) -> list[tuple[Light | None, list[Review]]]:
        """Neighbouring reviews of one light, which are set as one piece."""
        return [(light, list(reviews)) for light, reviews in groupby(self.reviews, key=lambda review: review.light)]

    @property
    def trend(self) -> str:
        """An SVG path. Its scale spans the intervals too, so that noise does not look like a trend."""
        known = [(at, r.figure) for at, r in enumerate(self.reviews) if r.figure and r.figure.value is not None]
        ends = [end for _, figure in known for end in (figure.value, figure.low, figure.high) if end is not None]
        if len(known) < 2:
            return ""
        low, span, step = min(ends), max(ends) - min(ends) or 1, (_WIDTH - 2 * _EDGE) / (len(self.reviews) - 1)
        path, last = "", -2
        for at, figure in known:
            y = _HEIGHT - _EDGE - ((figure.value or 0) - low) / span * (_HEIGHT - 2 * _EDGE)
            path += f"{'L' if at == last + 1 else 'M'}{_EDGE + at * step:.1f} {y:.1f}"
            last = at
        return path


@dataclass(frozen=True)
class Portfolio:
    holdings: Sequence[Holding]  # the worst first
    today: date


def portfolio_document(portfolio: Portfolio, format: str, out: Path) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(bundled("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("portfolio.html.j2").render(
        portfolio=portfolio,
        lights=Counter(holding.light for holding in portfolio.holdings),
        printing=format == "pdf",
        brief=format == "pdf" and len(portfolio.holdings) > _MOST_IN_FULL,
        link=lambda folder: seen_from(out.resolve(), folder.resolve()),
        shorten=shorten,
        wording=wording,
    )
    if format == "html":
        return printable(page).encode()
    created = datetime.combine(portfolio.today, datetime.min.time(), UTC)
    return submit("typesetter", "typeset", printable(page), {}, created)()[0]
