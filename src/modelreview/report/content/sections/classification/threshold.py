"""What moving the threshold gains and gives up."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from modelreview.core.wording import count_text, counted, exact_text, listing, share_text, stated_text, value_text
from modelreview.report.charts.plot import Plot, Scale, span, unit
from modelreview.report.charts.theme import INK, MARKER, Pen, class_pens
from modelreview.report.content.blocks import Blocks, Chart, Heading, Key, Slider, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import capital, shorten
from modelreview.result.charts import Sweep

OUTCOMES = ("true_positive", "false_positive", "false_negative", "true_negative")
CHOSEN = Pen(INK, hollow=True)


@dataclass(frozen=True)
class _Step:
    threshold: float  # on the user's scale
    outcomes: tuple[float, ...]  # in the order of OUTCOMES

    @property
    def rates(self) -> dict[str, float | None]:
        hits, false_alarms, misses, _ = self.outcomes
        return {
            "Recall": hits / (hits + misses) if hits + misses else None,
            "Precision": hits / (hits + false_alarms) if hits + false_alarms else None,
            "F1": 2 * hits / (2 * hits + false_alarms + misses) if hits + false_alarms + misses else None,
        }

    def mean_of(self, values: dict[str, float]) -> float:
        total = sum(values.get(name, 0) * count for name, count in zip(OUTCOMES, self.outcomes, strict=True))
        return total / sum(self.outcomes)


def score_sign(context: Context) -> int:
    """Turns a stored score into the user's own."""
    return -1 if context.model.origin.higher_is == "negative" else 1


def score_scale(context: Context, scores: Sequence[float], title: str = "") -> Scale:
    name = "Predicted probability" if context.model.origin.score == "probability" else "Score"
    return Scale(title or name, span(scores, 0), grid=False)


def blocks(context: Context) -> Blocks:
    stated = context.result.record.spec
    if not (tested := context.charts.sweep) or (context.model.threshold is None and stated.get("threshold") == "none"):
        return
    sweep = context.charts.choice_sweep or tested
    steps, priced = _steps(context, sweep), _priced(context)
    yield Heading("The threshold")
    yield Text(_how_chosen(context))
    yield _trade_off(context, sweep, steps)
    if priced:
        yield _cost(context, sweep, steps, *priced)
    yield _slider(context, tested, priced)


def _steps(context: Context, sweep: Sweep) -> list[_Step]:
    outcomes = zip(*(getattr(sweep, name) for name in OUTCOMES), strict=True)
    return [_Step(score_sign(context) * at + 0.0, each) for at, each in zip(sweep.thresholds, outcomes, strict=True)]


def _priced(context: Context) -> tuple[str, dict[str, float]] | None:
    """The costs that chose the threshold or else the first metric that gives each outcome a value."""
    if (choice := context.model.threshold_choice) and choice.costs:
        return "cost", choice.costs
    for metric in context.result.record.spec.get("metrics", []):
        values = metric.get("values") if isinstance(metric, dict) else None
        if values and set(values) <= set(OUTCOMES) and metric["name"] in context.result.metrics:
            return shorten(context.result.metrics[metric["name"]].phrase, 20), values
    return None


def _how_chosen(context: Context) -> str:
    model, choice = context.model, context.model.threshold_choice
    if model.threshold is None:
        return "No threshold was set, so this score gives no yes or no. The chart shows what each choice would give."
    score = "probability" if model.origin.score == "probability" else "score"
    side = "at most" if score_sign(context) < 0 else "at least"
    told = f"The model flags {context.noun} whose {score} is {side} {exact_text(model.threshold)}."
    if budget := model.budget:
        spent = f"The budget is {counted(budget.flagged, 'alert')}, so every model flags that many of its likeliest."
        reached = f"Those of {context.name} reach to a {score} of {exact_text(model.threshold)}."
        return sentences(spent, reached, _ties(context))
    if choice is None or choice.rule in ("default", "fixed"):
        stated = choice is not None and choice.rule == "fixed"
        origin = "threshold was given, and was not tuned here" if stated else "is the default, and was not tuned"
        return f"{told} This {origin}."
    if choice.rule == "costs":
        costs = (
            f"a {name.replace('_', ' ')} costs {stated_text(cost)}"
            for name, cost in (choice.costs or {}).items()
            if cost
        )
        aim = f"for the lowest cost, where {listing(costs)}"
    elif choice.rule == "maximize":
        info = context.result.metrics.get(choice.metric or "")
        aim = f"for the best {info.phrase if info else choice.metric}"
    else:
        aim = f"to keep {choice.rule.removeprefix('min_')} at {stated_text((choice.floor or 0) * 100)}% or more"
    return f"{told} This was chosen on the {context.rows_of(choice.part or 'cv')}, {aim}."


def _ties(context: Context) -> str | None:
    budgets = {name: context.result.models[name].budget for name in context.ranked_models()}
    ties = [
        f"{budget.tied_flagged:,} of {budget.tied:,} for {shorten(name, 30)}"
        for name, budget in budgets.items()
        if budget and budget.tied > budget.tied_flagged
    ]
    if not ties:
        return None
    return (
        f"Of the {context.noun} that tie at a model's last score, only some fit the budget: {listing(ties, 5)}. Those "
        "places go to positives and negatives in proportion, as drawing lots would on average."
    )


def _in_use(sweep: Sweep, steps: list[_Step]) -> list[_Step]:
    """Without the long tail of thresholds that flag nothing."""
    flagging = [at for at, step in enumerate(steps) if step.outcomes[0] + step.outcomes[1]]
    return steps[: max([*flagging, sweep.chosen or 0, 1]) + 2]


def _mark_chosen(plot: Plot, sweep: Sweep, steps: list[_Step]) -> list[Key]:
    if sweep.chosen is None:
        return []
    at = steps[sweep.chosen].threshold
    plot.rule((at, plot.y.domain[0]), (at, plot.y.domain[1]), MARKER, f"Threshold in use: {exact_text(at)}")
    return [Key("Threshold in use", MARKER)]


def _trade_off(context: Context, sweep: Sweep, steps: list[_Step]) -> Chart:
    steps = _in_use(sweep, steps)
    plot = Plot(score_scale(context, [step.threshold for step in steps], "Threshold"), unit("Value"), height=180)
    legend = []
    for name, pen in zip(steps[0].rates, class_pens(context.accent), strict=False):
        points = [(step.threshold, rate) for step in steps if (rate := step.rates[name]) is not None]
        label = context.term(name.lower()).label
        plot.line(points, pen, label)
        legend += [Key(label, pen)] * bool(points)
        if sweep.chosen is not None and (rate := steps[sweep.chosen].rates[name]) is not None:
            plot.point((steps[sweep.chosen].threshold, rate), Pen(pen.colour), size=24, name=f"{label}, in use")
    recall, precision = context.term("recall").phrase, context.term("precision").phrase
    caption = f"A stricter threshold catches fewer ({recall}), and more of its flags tend to be right ({precision})."
    return Chart(
        "What the threshold trades",
        f"{caption} Measured on the {context.rows_of(sweep.part)}.",
        f"{capital(recall)}, {precision} and F1 against the threshold.",
        plot,
        legend + _mark_chosen(plot, sweep, steps),
    )


def _cost(context: Context, sweep: Sweep, steps: list[_Step], label: str, values: dict[str, float]) -> Chart:
    steps = _in_use(sweep, steps)
    points = [(step.threshold, step.mean_of(values)) for step in steps]
    y = Scale(f"Mean {label}", span([mean for _, mean in points], 0.1))
    plot = Plot(score_scale(context, [at for at, _ in points], "Threshold"), y, height=180)
    plot.line(points, context.pen)
    if sweep.chosen is not None:
        plot.point(points[sweep.chosen], context.pen, size=24, name="Threshold in use")
    caption = (
        f"The mean over the {context.rows_of(sweep.part)}. Where the line is flat, the exact choice matters little."
    )
    title = f"{capital(label)} at each threshold"
    return Chart(title, caption, f"{title}.", plot, _mark_chosen(plot, sweep, steps))


def _slider(context: Context, sweep: Sweep, priced: tuple[str, dict[str, float]] | None) -> Slider:
    steps = _steps(context, sweep)
    texts = [
        [
            exact_text(step.threshold),
            *map(count_text, step.outcomes),
            *(share_text(step.rates[name]) for name in ("Recall", "Precision")),
            *([value_text(step.mean_of(priced[1]))] if priced else []),
        ]
        for step in steps
    ][:: score_sign(context)]
    chosen = len(steps) // 2 if sweep.chosen is None else sweep.chosen
    chosen = chosen if score_sign(context) > 0 else len(steps) - 1 - chosen
    labels = [
        "Threshold",
        *OUTCOMES,
        context.term("recall").label,
        context.term("precision").label,
        *([f"Mean {priced[0]}"] if priced else []),
    ]
    data = context.result.data
    negative = next((label for label in data.classes or [] if label != data.positive), "other")
    classes = shorten(data.positive or "", 30), shorten(negative, 30)
    order = context.model.confusion.labels if context.model.confusion else data.classes or []
    rows = context.rows_of(sweep.part)
    return Slider(
        json.dumps(texts, separators=(",", ":")),
        last=len(steps) - 1,
        chosen=chosen,
        classes=classes,
        outputs=list(zip(labels, texts[chosen], strict=True)),
        rows=f"{rows}, by weight" if context.weighted else f"{count_text(sum(steps[0].outcomes))} {rows}",
        in_use=sweep.chosen is not None,
        positive_first=order[:1] == [data.positive],
        colour=context.accent,
    )
