"""Page one's large figures, each beside what guessing would give."""

from dataclasses import dataclass

from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE
from modelreview.core.wording import decimals_for, interval_text, point_text, share_text, value_text
from modelreview.report.content.blocks import Gauge
from modelreview.report.content.cells import ends_of, gauge
from modelreview.report.content.context import Context, direction, plain_name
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


def headline(context: Context, metric: str) -> Headline:
    info, figure = context.result.metrics[metric], context.figure(metric)
    if (tick := _at_random(context).get(metric)) is not None:
        beside = f"At random {share_text(tick)}"
    elif metric == "accuracy" and (rate := context.positive_rate) is not None:
        tick = max(rate, 1 - rate)
        beside = f"Larger class {share_text(tick)}"
    else:
        tick = context.figure(metric, BASELINE).value
        unscaled = capital(direction(info)) if context.result.task == "clustering" else ""
        beside = unscaled if tick is None else f"Baseline {value_text(tick, info, decimals_for(figure, info))}"
    drawn = gauge(figure, info, tick, ends_of([figure], tick, 0, 1 if info.highest == 1 else None))
    value, interval = point_text(figure, info), interval_text(figure, info)
    return Headline(metric, shorten(plain_name(info), 44), _label(info), value, drawn, interval, beside)


def _at_random(context: Context) -> dict[str, float]:
    """What flagging as many rows at random would give. The baseline flags all or none, which tells a reader little."""
    confusion, rate = context.model.confusion, context.positive_rate
    if confusion is None or rate is None:
        return {}
    positive = confusion.labels.index(context.result.data.positive or "")
    flagged = sum(row[positive] for row in confusion.counts) / sum(map(sum, confusion.counts))
    return {"precision": rate, "recall": flagged, "fpr": flagged, "specificity": 1 - flagged, "fnr": 1 - flagged}


def _label(info: MetricInfo) -> str:
    hint = "0 is best" if info.better == "zero" else direction(info)
    if info.label == info.plain:
        return capital(hint)
    return info.label if info.better == "higher" or len(info.label) > 8 else f"{info.label}, {hint}"
