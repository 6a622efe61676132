"""The one step from raw values to text. It imports nothing heavy, because the terminal uses it too."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo

NO_VALUE = "n/a"
PLAIN = MetricInfo(label="", plain="", description="", better="higher")
SHARE = replace(PLAIN, percent=True, lowest=0.0, highest=1.0)

# Spelled out, since strftime follows the locale and a result must always give the same report.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MOST_DECIMALS = 12


def figure_text(figure: Estimate | None, info: MetricInfo, decimals: int | None = None) -> str:
    """Such as "0.84 (0.82 to 0.86)", by default with as many digits as the interval supports."""
    if figure is None or figure.value is None:
        return NO_VALUE
    decimals = decimals_for(figure, info) if decimals is None else decimals
    interval = interval_text(figure, info, decimals)
    return value_text(figure.value, info, decimals) + f" ({interval})" * bool(interval)


def point_text(figure: Estimate | None, info: MetricInfo) -> str:
    """The figure's value without its interval."""
    return NO_VALUE if figure is None else value_text(figure.value, info, decimals_for(figure, info))


def interval_text(figure: Estimate | None, info: MetricInfo, decimals: int | None = None, *, unit: bool = True) -> str:
    """Such as "0.82 to 0.86"; empty where there is no interval."""
    if figure is None or figure.low is None or figure.high is None:
        return ""
    decimals = decimals_for(figure, info) if decimals is None else decimals
    return " to ".join(value_text(end, info, decimals, unit=unit) for end in (figure.low, figure.high))


def decimals_for(figure: Estimate, info: MetricInfo) -> int:
    """The last decimal place, as shown, that the interval supports. Negative for tens and above."""
    scale = 100 if info.percent else 1
    value = (figure.value or 0) * scale
    fewest = 0 if info.percent else 2 if info.highest == 1 and abs(value) < 10 else _decimals_to_show(value, 2)
    if figure.low is None or figure.high is None or figure.high <= figure.low:
        decimals = fewest + 1 if info.percent or info.highest == 1 else _decimals_to_show(value, 3)
    else:
        supported = _decimals_to_show((figure.high - figure.low) * scale / 4, 1)
        decimals = max(supported, min(fewest, supported + 1))
    bounded = info.percent or info.highest == 1  # beyond twelve places, such a figure is the processor's rounding
    return clear_of_bounds(figure.value, info, min(decimals, _MOST_DECIMALS) if bounded else decimals)


def shared_decimals(figures: Iterable[Estimate | None], info: MetricInfo) -> int:
    """For figures that are read together: what the middle one of their intervals supports."""
    known = [figure for figure in figures if figure and figure.value is not None]
    with_interval = [figure for figure in known if figure.low is not None]
    places = sorted(decimals_for(figure, info) for figure in with_interval or known)
    return places[(len(places) - 1) // 2] if places else 0


def agreed_decimals(figures: Sequence[tuple[Estimate, MetricInfo, int]]) -> list[int]:
    """For figures that stand together, each with the decimals that it would have alone: the same for those of a kind.

    Percentages are one kind and small scores another. Figures that differ in size by powers of ten keep their own.
    """
    mixed = len({info.label for _, info, _ in figures}) > 1
    kinds: dict[object, list[int]] = {}
    for at, (_, info, decimals) in enumerate(figures):
        small = info.highest == 1 or decimals in (2, 3)
        kinds.setdefault("%" if info.percent else (mixed and small) or info.label, []).append(at)
    agreed = [decimals for _, _, decimals in figures]
    for members in kinds.values():
        own = sorted(agreed[at] for at in members)
        shared = max(_fewest(*figures[at], own[(len(own) - 1) // 2]) for at in members)
        if shared - own[0] <= 3:
            agreed = [shared if at in members else decimals for at, decimals in enumerate(agreed)]
    return agreed


def _fewest(figure: Estimate, info: MetricInfo, own: int, decimals: int) -> int:
    """From `decimals` up to its own, the fewest at which a figure keeps its size and its interval two ends."""
    if not info.percent:
        decimals = max(decimals, min(own, 2) if info.highest == 1 else own - 1)
    ends = [end * (100 if info.percent else 1) for end in (figure.low, figure.high) if end is not None]
    while decimals < own and len({round(end, decimals) for end in ends}) < len(set(ends)):
        decimals += 1
    return clear_of_bounds(figure.value, info, decimals)


def clear_of_bounds(value: float | None, info: MetricInfo, decimals: int) -> int:
    """Nearly perfect must not read as perfect, and a whole number keeps three digits."""
    decimals = max(decimals, min(_decimals_to_show(value or 0, 3), 0))
    for bound in (info.lowest, info.highest):
        if bound is not None and value is not None:
            decimals = decimals_to_tell(value, bound, info, decimals, most=decimals + 3)
    return decimals


def decimals_to_tell(value: float, other: float, info: MetricInfo, decimals: int, most: int = _MOST_DECIMALS) -> int:
    """Enough decimals that rounding does not carry `value` onto or across `other`."""
    scale = 100 if info.percent else 1
    if math.isclose(value, other, rel_tol=1e-12, abs_tol=1e-12):
        return decimals
    while decimals < most and (round(value * scale, decimals) - round(other * scale, 12)) * (value - other) <= 0:
        decimals += 1
    return decimals


def value_text(value: float | None, info: MetricInfo = PLAIN, decimals: int | None = None, *, unit: bool = True) -> str:
    if value is None:
        return NO_VALUE
    decimals = decimals_for(Estimate(value), info) if decimals is None else decimals
    shown = round(value * (100 if info.percent else 1), decimals) + 0.0
    if abs(shown) >= 1e13 or 0 < abs(shown) < 1e-6:
        # Only the digits that the rounding has left: a further zero would claim to be one.
        text = f"{shown:.{min(max(decimals - _decimals_to_show(shown, 1), 0), 6 if abs(shown) < 1 else 2)}e}"
    else:
        text = f"{shown:,.{max(decimals, 0) if shown or decimals <= 6 else 0}f}"
    return text.replace("-", "−") + "%" * (info.percent and unit)


def difference_text(value: float, info: MetricInfo, decimals: int | None = None) -> str:
    """A distance between two figures: percentages differ by points."""
    if decimals is None:
        decimals = _decimals_to_show(value * (100 if info.percent else 1), 2)
        decimals = min(decimals, 4) if info.highest == 1 else decimals
    return _in_points(value_text(value, info, decimals, unit=False), info)


def difference_decimals(difference: Estimate, info: MetricInfo) -> int:
    """A small difference is not rounded to none."""
    return decimals_for(difference, replace(info, lowest=0.0))


def stated_difference_text(value: float, info: MetricInfo) -> str:
    return _in_points(stated_text(value, info, unit=False), info)


def _in_points(number: str, info: MetricInfo) -> str:
    return f"{number} point{'s' * (number not in ('1', '−1'))}" if info.percent else number


def stated_text(value: float, info: MetricInfo = PLAIN, *, unit: bool = True) -> str:
    """A number that the spec gave, in full."""
    if info.highest == 1 and not info.percent and value == round(value, 2):
        return value_text(value, info, 2)
    return f"{value * (100 if info.percent else 1):,.12g}".replace("-", "−") + "%" * (info.percent and unit)


def exact_text(value: float) -> str:
    """A cut-off, with every digit: rounded, it would give other counts."""
    return repr(float(value) + 0.0).removesuffix(".0").replace("-", "−")


def share_text(share: float | None) -> str:
    """A whole percentage, which is 0% or 100% only when that is exact."""
    if share is None:
        return NO_VALUE
    return value_text(share, SHARE, share_decimals(share))


def share_decimals(share: float) -> int:
    return decimals_to_tell(share, round(share), SHARE, 0, most=4)


def rate_text(share: float) -> str:
    """A percentage to two digits, such as 3.1% or 48%, which is 0% or 100% only when that is exact."""
    decimals = max(0, _decimals_to_show(100 * share, 2)) if share else 0
    return value_text(share, SHARE, clear_of_bounds(share, SHARE, decimals))


def count_text(count: float) -> str:
    """Rows, or a sum of weights."""
    return f"{count:,.0f}" if count == int(count) or count >= 100 else f"{count:.3g}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listing(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    """Such as "a, b and c", or "a, b and 5 more"."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def p_text(p: float, *, named: bool = False) -> str:
    """Such as "0.03" or, named, "p = 0.03"."""
    if p < 0.001:
        return "p " * named + "< 0.001"
    return "p = " * named + value_text(p, PLAIN, decimals_to_tell(p, 0.05, PLAIN, 3 if p < 0.1 else 2))


def date_text(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def short_dates(days: Sequence[date]) -> list[str]:
    """For an axis: as little as tells them apart. Those of one day are numbered."""
    one_year = len({day.year for day in days}) == 1
    by_month = len({(day.year, day.month) for day in days}) == len(days) > 1
    return [
        f"{day.day} " * (not by_month)
        + _MONTHS[day.month - 1][:3]
        + f" {day.year}" * (not one_year)
        + f" ({days[: at + 1].count(day)})" * (day in days[:at])
        for at, day in enumerate(days)
    ]


def setting_text(value: Any) -> str:
    """A parameter's value."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(setting_text, value))}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _decimals_to_show(value: float, digits: int) -> int:
    """The decimal place of a value's last significant digit."""
    return digits - 1 - (math.floor(math.log10(abs(value)) + 1e-12) if value else 0)
