"""Page one's sentences. Each follows from the figures by a fixed rule, and claims no more than the interval allows."""

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import (
    date_text,
    difference_decimals,
    difference_text,
    point_text,
)
from modelreview.report.content.context import Context, in_plain_words, merit
from modelreview.report.content.explanations.decline import why_it_fell
from modelreview.report.content.explanations.estimates import estimate_sentence
from modelreview.report.content.page_one.opening import opening
from modelreview.report.content.rich import Rich, bold, say, sentences
from modelreview.report.content.sections.backtest import red_lights_text
from modelreview.report.content.sections.drift import drift_sentence, shifted_far
from modelreview.report.content.sections.fairness import lowest_ratio_text
from modelreview.report.content.words import shorten
from modelreview.spec.gates import BacktestGate


def story(context: Context, *, shift_told: bool) -> list[Rich]:
    """One or two short paragraphs."""
    if not context.measured:
        return [sentences(estimate_sentence(context) or _not_measured(context), drift_sentence(context))]
    baseline, rival, caveat = _against_baseline(context), _against_rival(context), _caveat(context)
    shift = drift_sentence(context) if shifted_far(context) and not shift_told else None
    why, since, estimated = why_it_fell(context), since_last_review(context), estimate_sentence(context)
    changes = [why, since, estimated] if why else [since, shift, estimated]
    # There is room for only three, so the most pressing are kept. Those about "it" stay next to the model's name.
    kept = [part for part in (baseline, *changes, rival) if part][: 3 - bool(caveat)]
    told = [part for part in (baseline, rival, *changes) if part in kept]
    first = sentences(opening(context), *_ungated(context))
    return [paragraph for paragraph in (first, sentences(*told, caveat)) if paragraph]


def _ungated(context: Context) -> list[str | None]:
    """What the spec asked to see, and no requirement brings to page one."""
    rules = [gate.rule for gate in context.result.gates]
    gated = {rule.slicing for rule in rules if rule.metric == "impact_ratio"}
    columns = context.result.record.spec.get("fairness", {}).get("columns", [])
    return [
        None if any(isinstance(rule, BacktestGate) for rule in rules) else red_lights_text(context),
        None if "" in gated or gated.issuperset(columns) else lowest_ratio_text(context),
    ]


def _not_measured(context: Context) -> Rich:
    data = context.result.data
    if data.unlabelled and not data.rows:
        text = "The outcomes of these {rows} are not known yet, so nothing here says how well {name} performs."
        return say(text, rows=context.many(data.unlabelled), name=bold(context.name))
    reason = context.figure(context.result.metric).reason or "there are no rows to measure it on"
    return say("No figure could be computed for {name}: {reason}.", name=bold(context.name), reason=reason)


def _against_baseline(context: Context) -> str | None:
    if not (compared := context.comparison(BASELINE)):
        return None
    measure, guess = in_plain_words(context.info), f"a baseline that knows nothing about the {context.noun}"
    if compared.winner is None:
        return f"In {measure}, it cannot be told apart from {guess}."
    return f"In {measure}, it is clearly {'worse' if compared.winner == BASELINE else 'better'} than {guess}."


def _against_rival(context: Context) -> Rich | None:
    """Against the best of the other models or, where there is one, a model that is clearly better."""
    result, info = context.result, context.info
    rivals = [name for name in context.ranked_models() if name not in (result.selected, BASELINE)]
    compared = [item for name in rivals if (item := context.comparison(name))]
    if not compared:
        return None
    item = next((item for item in compared if item.winner == item.b), compared[0])
    decimals = difference_decimals(Estimate(item.difference, item.low, item.high), info)
    size = difference_text(abs(item.difference), info, decimals)
    gap = f"{size} in {info.phrase}"
    if item.winner == item.a:
        text = "Its lead over {which}{rival} ({gap}) is more than chance."
    elif item.winner:
        text = "The {rival} model does clearly better, by {gap}."
    elif abs(item.difference) < 1e-12:
        text = "It ties with {rival} on these {noun}."
    elif info.lead(item.difference) > 0:
        text = "Its lead over {which}{rival} ({gap}) is too small to tell from chance on this much data."
    else:
        text = "It trails {rival} by {gap}, which is too little to tell from chance on this much data."
    which = "the runner-up " if len(rivals) > 1 else ""
    return say(text, rival=bold(shorten(item.b, 48)), gap=gap, noun=context.noun, which=which)


def since_last_review(context: Context) -> str | None:
    metric, info = context.result.metric, context.info
    now = context.model.test.get(metric)
    earlier = [run for run in context.result.history.runs if not run.not_comparable and metric in run.figures]
    # A rerun for a date supersedes that date's earlier runs.
    earlier = [run for run in earlier if run.as_of != context.result.as_of] or earlier
    last = next((run for run in reversed(earlier) if run.figures[metric].value is not None), None)
    if last is None or now is None or now.value is None or last.figures[metric].value == now.value:
        return None
    then = last.figures[metric]
    moved = f"Since the review of {date_text(last.as_of)}, {info.phrase} has gone from "
    moved += f"{point_text(then, info)} to {point_text(now, info)}"
    if now.low is None or now.high is None or then.low is None or then.high is None:
        return f"{moved}."
    if now.low <= then.high and then.low <= now.high:
        return f"{moved}; the two intervals overlap."
    return f"{moved}, which is clearly {'better' if merit(now.value, info) > merit(then.value, info) else 'worse'}."


def _caveat(context: Context) -> str | None:
    if context.result.task == "clustering":
        return None
    if context.part != "test":
        which = "out-of-fold" if context.part == "cv" else "validation"
        return f"No {context.noun} were kept back for a final test, so these {which} figures may be somewhat too good."
    if context.model.origin.source != "trained" and context.model.origin.training_overlap != "checked":
        return f"This review cannot tell whether the model was trained on any of these {context.noun}."
    return None
