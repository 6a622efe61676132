"""How far one column has moved from its reference."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from modelreview.analysis.charts.thinning import evenly
from modelreview.analysis.distributions import chi_square_limit
from modelreview.analysis.slices.slicing import bin_labels, by_column, number_text, rounded_edges
from modelreview.core.arrays import Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import MISSING
from modelreview.result.drift import Drift, DriftBin

MODERATE, LARGE = 0.1, 0.25
_BINS = 10
_SMALLEST_SHARE = 0.005  # of a category that has a bin to itself
_POINTS_FOR_DISTANCE = 50_000


@dataclass(frozen=True)
class _Binned:
    """The values that are not gaps."""

    labels: list[str]
    reference: Ints
    current: Ints
    fields: dict[str, Any]  # of the Drift


def _of_numbers(reference: pl.Series, current: pl.Series) -> _Binned:
    before, now = (np.sort(c.to_numpy())[: len(c) - c.null_count()] for c in (reference, current))
    if before[0] == before[-1]:
        edges = np.array([before[0], np.nextafter(before[0], np.inf)])
        labels = [f"{side}{number_text(before[0])}" for side in ("under ", "", "over ")]
    else:
        edges = rounded_edges(before, _BINS)
        labels = bin_labels([f"{edge:,.15g}" if abs(edge) >= 10_000 else number_text(edge) for edge in edges])
    counts = [np.diff(np.searchsorted(values, edges), prepend=0, append=len(values)) for values in (before, now)]
    points = np.concatenate([values[evenly(len(values), _POINTS_FOR_DISTANCE)] for values in (before, now)])
    below = [np.searchsorted(values, points, side="right") / len(values) for values in (before, now)]
    fields = {"distance": np.abs(below[0] - below[1]).max(), "distance_name": "Kolmogorov-Smirnov"}
    if min(len(before), len(now)) >= SMALLEST_SHOWN:
        fields |= {"mean_reference": before.mean(), "mean_current": now.mean()}
    return _Binned(labels, counts[0], counts[1], fields)


def _of_categories(reference: pl.Series, current: pl.Series) -> _Binned:
    assert isinstance(reference.dtype, pl.Enum)
    levels = reference.dtype.categories
    before, now = (
        np.bincount(c.drop_nulls().to_physical().to_numpy(), minlength=len(levels)) for c in (reference, current)
    )
    # A small batch cannot fill many bins, and a rare category is not named.
    own = before >= max(SMALLEST_SHOWN, before.sum() * max(_SMALLEST_SHARE, 2 / max(now.sum(), 20)))
    new = (before == 0) & (now > 0)
    fields = {
        "distance": np.abs(before / before.sum() - now / now.sum()).sum() / 2,
        "distance_name": "total variation",
        "new_categories": np.count_nonzero(new),
        "new_category_share": now[new].sum() / len(current),
    }
    counts = [np.append(count[own], count[~own].sum()) for count in (before, now)]
    return _Binned([*levels.filter(own), "(rare or new)"], counts[0], counts[1], fields)


def psi(reference: Ints, current: Ints) -> float:
    """An empty bin counts as half a row, but never as more than the other side's share."""
    before, now = reference / reference.sum(), current / current.sum()
    before = np.where(reference > 0, before, np.minimum(0.5 / reference.sum(), now))
    now = np.where(current > 0, now, np.minimum(0.5 / current.sum(), before))
    return float((now - before) @ np.log(now / before))


def design_effect(column: pl.Series, group: Ints) -> float:
    """How many times noisier a column's shares are for its rows coming in groups."""
    code = by_column(column).code
    code = np.unique(code % _BINS if code.max() > 2 * _BINS else code, return_inverse=True)[1]
    levels = code.max() + 1
    counts = np.bincount(group.astype(np.int64) * levels + code, minlength=(group.max() + 1) * levels).reshape(
        -1, levels
    )
    shares: Floats = counts.sum(0) / len(code)
    excess = np.square(counts - counts.sum(1, keepdims=True) * shares) / shares
    return max(1.0, float(excess.sum()) / (len(code) * max(levels - 1, 1)))


def shift(
    role: Literal["feature", "score", "target"],
    reference: pl.Series | None,
    current: pl.Series,
    alpha: float,
    noisier: float = 1,
) -> Drift:
    """`alpha` is the chance, with no shift at all, of a PSI above the noise."""
    gaps_before = 1.0 if reference is None else reference.null_count() / len(reference)
    gaps_now = current.null_count() / len(current)
    fields: dict[str, Any] = {"role": role, "missing_reference": gaps_before, "missing_current": gaps_now}

    def not_testable(reason: str) -> Drift:
        return Drift(status="not_testable", psi=None, reason=reason, became_empty=gaps_now == 1 > gaps_before, **fields)

    if reference is None:
        return not_testable("the reference has no such column")
    if 1 in (gaps_before, gaps_now):
        return not_testable("the column is empty" if gaps_now == 1 else "the column is empty in the reference")
    if current.dtype.is_temporal():
        return not_testable("dates move on with time")
    binned = (_of_numbers if current.dtype.is_numeric() else _of_categories)(reference, current)
    before, now = np.append(binned.reference, reference.null_count()), np.append(binned.current, current.null_count())
    used = np.flatnonzero(before + now)
    if len(used) < 2:
        fields |= {name: value for name, value in binned.fields.items() if name.startswith("new_")}
        constant = reference.n_unique() == 1
        return not_testable("the column is constant" if constant else "no category is common enough to compare")
    value = psi(before[used], now[used])
    noise = chi_square_limit(len(used) - 1, alpha) * (1 / len(reference) + 1 / len(current)) * noisier
    # Where a bin expects only a few rows, the PSI has a longer tail than chi-square.
    fewest = (before + now)[used].min() * min(len(reference), len(current)) / (len(reference) + len(current))
    noise *= 1 + min(0.5, 3 / fewest)
    labels = [*binned.labels, MISSING]
    return Drift(
        status="stable" if value <= noise or value < MODERATE else "moderate" if value < LARGE else "large",
        psi=value,
        noise=noise,
        bins=[DriftBin(label=labels[i], reference=before[i] / before.sum(), current=now[i] / now.sum()) for i in used],
        **fields,
        **binned.fields,
    )
