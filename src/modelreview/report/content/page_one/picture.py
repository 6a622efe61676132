"""A picture of the result for page one, where there is room for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import PLAIN, count_text, decimals_for, point_text, share_text, value_text
from modelreview.report.content.context import Context
from modelreview.report.content.words import shorten

_MOST_BARS = 5
_TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    wrong: float  # a second stretch, after the first
    note: str
    colour: str = ""  # a model's own, in place of the accent


@dataclass(frozen=True)
class Picture:
    title: str
    bars: Sequence[Bar]


def picture(context: Context) -> Picture | None:
    if context.use in ("ranking", "budget"):
        return _found(context)
    if context.use == "totals":
        return _by_band(context)
    if context.model.confusion:
        return _by_class(context)
    if context.model.clustering:
        return _sizes(context)
    return _misses(context) if context.figure("mae").value else None


def _found(context: Context) -> Picture | None:
    gains = context.charts.gains[:-1]
    shown = gains[:4] if context.use == "budget" else [row for row in gains if round(row.share, 4) in _TOP_SHARES][-4:]
    bars = [
        Bar(
            f"Top {row.rows:,}" if row.rows else f"Top {share_text(row.share)}",
            row.captured,
            0,
            f"{share_text(row.captured)} found" + ", on budget" * (context.use == "budget" and row is shown[0]),
        )
        for row in shown
    ]
    by_weight = f", by {context.weight_name}" * context.weighted
    title = f"How many of those {context.positives} are among the highest scores{by_weight}"
    return Picture(shorten(title, 100), bars) if bars else None


def _by_band(context: Context) -> Picture | None:
    grades = [(name, grade) for name, grade in context.model.grades.items() if grade.observed >= 0]
    if len(grades) < 2 or not (longest := max(grade.observed for _, grade in grades)):
        return None
    last = len(grades) - 1
    shown = [grades[at] for at in sorted({round(last * step / (_MOST_BARS - 2)) for step in range(_MOST_BARS - 1)})]
    decimals = decimals_for(Estimate(longest), PLAIN)
    bars = [
        Bar(
            shorten(name, 24),
            grade.observed / longest,
            0,
            f"{value_text(grade.observed, PLAIN, decimals)}, against {value_text(grade.expected, PLAIN, decimals)}",
        )
        for name, grade in shown
    ]
    return Picture(f"The actual mean against the predicted, in {len(bars)} of {len(grades)} bands", bars)


def _by_class(context: Context) -> Picture:
    confusion, positive = context.model.confusion, context.result.data.positive
    assert confusion is not None
    bars = []
    for at, (label, counts) in enumerate(zip(confusion.labels, confusion.counts, strict=True)):
        if not (total := sum(counts)):
            continue
        right, wrong = "right", "wrong"
        if positive is not None:
            right, wrong = ("caught", "missed") if label == positive else ("left alone", "wrongly flagged")
        shares = counts[at] / total, (total - counts[at]) / total
        amounts = map(share_text, shares) if context.weighted else map(count_text, (counts[at], total - counts[at]))
        note = ", ".join(f"{amount} {word}" for amount, word in zip(amounts, (right, wrong), strict=True))
        bars.append(Bar(context.class_name(label), *shares, note))
    if positive is not None and confusion.labels[0] != positive:
        bars.reverse()
    if len(bars) > _MOST_BARS:
        weakest = sorted(bars, key=lambda bar: bar.share)[:_MOST_BARS]
        return Picture(f"The weakest {_MOST_BARS} of the {len(bars):,} classes", weakest)
    by_weight = f", by {context.weight_name}" * context.weighted
    return Picture(f"What it did with the {shorten(context.shown_rows, 60)}{by_weight}", bars)


def _sizes(context: Context) -> Picture:
    assert context.model.clustering is not None
    clusters = sorted(context.model.clustering.clusters, key=lambda cluster: -cluster.rows)
    bars = [
        Bar(
            "Noise" if cluster.name == "noise" else f"Cluster {cluster.name}",
            cluster.rows / clusters[0].rows,
            0,
            f"{cluster.rows:,} ({share_text(cluster.rows / context.row_count)})",
        )
        for cluster in clusters[:_MOST_BARS]
    ]
    return Picture(f"The largest {len(bars)} groups" if len(clusters) > len(bars) else "The size of each group", bars)


def _misses(context: Context) -> Picture:
    names = context.ranked_models()
    names = names if len(names) <= _MOST_BARS else [*names[: _MOST_BARS - 1], names[-1]]
    misses = {name: context.figure("mae", name) for name in names}
    longest = max(miss.value or 0 for miss in misses.values())
    bars = [
        Bar(
            "Guessing the mean" if name == BASELINE else shorten(name, 24),
            miss.value / longest,
            0,
            point_text(miss, context.result.metrics["mae"]),
            context.pens[name].colour,
        )
        for name, miss in misses.items()
        if miss.value is not None
    ]
    return Picture("The average miss: shorter is better", bars)
