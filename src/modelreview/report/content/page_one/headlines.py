"""Page one's large figures, each beside what guessing would give."""

from dataclasses import dataclass

from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE
from modelreview.core.wording import (
    agreed_decimals,
    clear_of_bounds,
    decimals_for,
    interval_text,
    rate_text,
    share_text,
    value_text,
)
from modelreview.report.content.blocks import Gauge
from modelreview.report.content.cells import ends_of, gauge
from modelreview.report.content.context import Context, direction
from modelreview.report.content.words import capital, shorten


@dataclass(frozen=True)
class Headline:
    metric: str
    plain: str
    label: str
    value: str
    gauge: Gauge | None
    interval: str
    beside: str


def headlines(context: Context) -> list[Headline]:
    infos = {metric: context.result.metrics[metric] for metric in context.headline_metrics()}
    alone = [(context.figure(m), info, decimals_for(context.figure(m), info)) for m, info in infos.items()]
    return [_headline(context, *pair) for pair in zip(infos, agreed_decimals(alone), strict=True)]


def _headline(context: Context, metric: str, decimals: int) -> Headline:
    info, figure = context.result.metrics[metric], context.figure(metric)
    if (tick := _at_random(context).get(info.same_as or metric)) is not None:
        beside = f"At random {(rate_text if tick < 0.1 else share_text)(tick)}"
    elif info.ideal == 1:
        tick, beside = 1, "Ideal 1"
    elif metric == "accuracy" and (rate := context.positive_rate) is not None:
        tick = max(rate, 1 - rate)
        beside = f"Larger class {share_text(tick)}"
    else:
        tick = context.figure(metric, BASELINE).value
        tick = tick and round(tick, 12)
        unscaled = capital(direction(info)) if context.result.task == "clustering" else ""
        beside = (
            unscaled if tick is None else f"Baseline {value_text(tick, info, clear_of_bounds(tick, info, decimals))}"
        )
    drawn = gauge(figure, info, tick, ends_of([figure], tick, 0, 1 if info.highest == 1 else None))
    value, interval = value_text(figure.value, info, decimals), interval_text(figure, info, decimals)
    return Headline(metric, shorten(info.plain, 44), _label(info), value, drawn, interval, beside)


def _at_random(context: Context) -> dict[str, float]:
    """What flagging as many rows at random would give. The baseline flags all or none, which tells a reader little."""
    confusion, rate = context.model.confusion, context.positive_rate
    if confusion is None or rate is None:
        return {}
    positive = confusion.labels.index(context.result.data.positive or "")
    flagged = sum(row[positive] for row in confusion.counts) / sum(map(sum, confusion.counts))
    return {
        "precision": rate,
        "npv": 1 - rate,
        "recall": flagged,
        "fpr": flagged,
        "specificity": 1 - flagged,
        "fnr": 1 - flagged,
    }


def _label(info: MetricInfo) -> str:
    hint = f"{info.ideal:g} is best" if info.ideal is not None else direction(info)
    if info.label == info.plain:
        return capital(hint)
    return info.label if info.better == "higher" or len(info.label) > 8 else f"{info.label}, {hint}"
