"""Page one's sentences. Each follows from the figures by a fixed rule, and claims no more than the interval allows."""

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import (
    counted,
    date_text,
    decimals_for,
    difference_decimals,
    difference_text,
    figure_text,
    interval_text,
    point_text,
    share_text,
    value_text,
)
from modelreview.report.content.context import Context, in_plain_words, merit
from modelreview.report.content.rich import Rich, bold, say, sentences
from modelreview.report.content.sections.drift import drift_sentence, shifted_far
from modelreview.report.content.words import per_hundred, quote, shorten


def story(context: Context, *, shift_told: bool) -> list[Rich]:
    """One or two short paragraphs."""
    result = context.result
    if not context.measured:
        return [sentences(_not_measured(context), drift_sentence(context))]
    tell = {"binary": _binary, "multiclass": _multiclass, "regression": _regression, "clustering": _clustering}
    baseline, rival, caveat = _against_baseline(context), _against_rival(context), _caveat(context)
    changes = [since_last_review(context), drift_sentence(context) if shifted_far(context) and not shift_told else None]
    # There is room for only three, so the most pressing are kept. Those about "it" stay next to the model's name.
    kept = [part for part in (baseline, *changes, rival) if part][: 3 - bool(caveat)]
    told = [part for part in (baseline, rival, *changes) if part in kept]
    return [paragraph for paragraph in (tell[result.task](context), sentences(*told, caveat)) if paragraph]


def _not_measured(context: Context) -> Rich:
    data = context.result.data
    if data.unlabelled and not data.rows:
        text = "The outcomes of these {rows} are not known yet, so nothing here says how well {name} performs."
        return say(text, rows=context.many(data.unlabelled), name=bold(context.name))
    reason = context.figure(context.result.metric).reason or "there are no rows to measure it on"
    return say("No figure could be computed for {name}: {reason}.", name=bold(context.name), reason=reason)


def _the_model(context: Context) -> Rich:
    named = context.name.casefold().endswith("model")
    return say("{name}" if named else "the {name} model", name=bold(context.name))


def _in_a_hundred(figure: Estimate) -> str:
    """Such as "about 74 (70 to 78)"."""
    assert figure.value is not None
    low, high = (round(100 * (end or 0)) for end in (figure.low, figure.high))
    return per_hundred(figure.value) + f" (likely {low} to {high})" * (low != high)


def _binary(context: Context) -> Rich:
    recall, precision, area = (context.figure(name) for name in ("recall", "precision", "roc_auc"))
    words = {"noun": context.noun, "kind": context.positives, "model": _the_model(context)}
    rate = context.positive_rate
    if recall.value is not None:
        caught = say("Of every 100 {noun} {kind}, {model} flags {found}.", found=_in_a_hundred(recall), **words)
        if precision.value is None:
            return sentences(caught, f"It flags no {context.noun} at all at this threshold.")
        chance = "" if rate is None else f"; picking {context.noun} at random would find {per_hundred(rate)}"
        return sentences(caught, f"Of every 100 that it flags, {_in_a_hundred(precision)} are right{chance}.")
    if area.value is not None:
        text = "Given 100 pairs of {noun}, one {kind} and one not, {model} puts {right} in the right order; "
        ranked = say(text + "a coin would get 50.", right=_in_a_hundred(area), **words)
        if not context.charts.gains:
            return ranked
        found = share_text(context.charts.gains[0].captured)
        return sentences(ranked, f"The tenth that it ranks highest holds {found} of all those {context.positives}.")
    absent = say("There are no {noun} {kind} here, so it is unknown how many {model} would catch.", **words)
    return sentences(absent, _right_answers(context))


def _right_answers(context: Context) -> Rich | None:
    accuracy, guessed = context.figure("accuracy"), context.figure("accuracy", BASELINE).value
    if accuracy.value is None:
        return None
    return say(
        "Of every 100 {noun}, {model} puts {right} in the right class{guess}.",
        noun=context.noun,
        model=_the_model(context),
        right=_in_a_hundred(accuracy),
        guess="" if guessed is None else f"; always naming the most common class would get {per_hundred(guessed)}",
    )


def _multiclass(context: Context) -> Rich:
    recalls = {label: part.metrics.get("recall") for label, part in context.model.classes.items()}
    found = {label: figure for label, figure in recalls.items() if figure and figure.value is not None}
    label = min(found, key=lambda label: found[label].value or 0, default=None)
    if label is None or found[label].value == 1:
        return sentences(_right_answers(context))
    weakest = f"It did worst on the class {quote(label, 40)}: of every 100, it finds {_in_a_hundred(found[label])}."
    return sentences(_right_answers(context), weakest)


def _regression(context: Context) -> Rich:
    metrics = context.result.metrics
    miss, guessed, middle = context.figure("mae"), context.figure("mae", BASELINE), context.figure("median_ae")
    likely = interval_text(miss, metrics["mae"])
    typical = say(
        "On average, {model} misses the actual {target} by {miss}{likely}{guess}.",
        model=_the_model(context),
        target=shorten(context.result.data.target or "value", 40),
        miss=point_text(miss, metrics["mae"]),
        likely=f" (likely {likely})" if likely else "",
        guess=""
        if guessed.value is None
        else f"; guessing the mean would miss by {point_text(guessed, metrics['mae'])}",
    )
    half = f"For half of the {context.noun}, the miss is {point_text(middle, metrics['median_ae'])} or less."
    bias = context.figure("bias")
    # A lean is told when it is both beyond chance and a good part of the miss.
    if bias.value and bias.low and bias.high and bias.low * bias.high > 0 and abs(bias.value) > (miss.value or 0) / 4:
        size = value_text(abs(bias.value), metrics["bias"], decimals_for(bias, metrics["bias"]))
        return sentences(
            typical, f"Its predictions run too {'high' if bias.value > 0 else 'low'}, by {size} on average."
        )
    return sentences(typical, half if middle.value is not None else None)


def separation(silhouette: Estimate) -> str:
    """Kaufman and Rousseeuw's bands, read at both ends of the interval."""
    if silhouette.value is None:
        return "not measurably separated"
    bands = ((0.7, "clearly"), (0.5, "fairly well"), (0.25, "weakly"), (-2, "hardly"))
    ends = [end for end in (silhouette.low, silhouette.value, silhouette.high) if end is not None]
    least, most = (next(words for floor, words in bands if end > floor) for end in (ends[0], ends[-1]))
    return f"{least} separated" if least == most else f"{least} to {most} separated"


def _clustering(context: Context) -> Rich:
    found = context.model.clustering
    assert found is not None
    sizes = [cluster.rows for cluster in found.clusters if cluster.name != "noise"]
    spread = f", of {min(sizes):,} to {max(sizes):,} each" if len(set(sizes)) > 1 else ""
    noise = f", and leaves {share_text(found.noise_share)} of them out as noise" if found.noise_share else ""
    told = say(
        "From {rows}, {model} forms {groups}{spread}{noise}.",
        rows=context.many(context.row_count),
        model=_the_model(context),
        groups=counted(len(sizes), "group"),
        spread=spread,
        noise=noise,
    )
    silhouette, match = context.figure("silhouette"), context.figure("adjusted_rand")
    scale = "on a scale where 0 is overlapping and 1 is fully apart"
    apart = f"The groups are {separation(silhouette)}: {point_text(silhouette, context.result.metrics['silhouette'])}"
    known = None
    if match.value is not None:
        agreement = figure_text(match, context.result.metrics["adjusted_rand"])
        known = f"Their match with the known classes is {agreement}, where 0 is chance and 1 is exact."
    return sentences(told, f"{apart}, {scale}." if silhouette.value is not None else None, known)


def _against_baseline(context: Context) -> str | None:
    if not (compared := context.comparison(BASELINE)):
        return None
    measure, guess = in_plain_words(context.info), f"a baseline that knows nothing about the {context.noun}"
    if compared.winner is None:
        return f"In {measure}, this much data cannot tell it from {guess}."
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
    elif (item.difference > 0) == (info.better == "higher"):
        text = "Its lead over {which}{rival} ({gap}) is too small to tell from chance on this much data."
    else:
        text = "It trails {rival} by {gap}, which is too little to tell from chance on this much data."
    which = "the runner-up " if len(rivals) > 1 else ""
    return say(text, rival=bold(shorten(item.b, 48)), gap=gap, noun=context.noun, which=which)


def since_last_review(context: Context) -> str | None:
    metric, info = context.result.metric, context.info
    now = context.model.test.get(metric)
    earlier = [run for run in context.result.history.runs if not run.not_comparable and metric in run.figures]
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
        return f"No {context.noun} were kept back for a final test, so these figures may be somewhat too good."
    if context.model.origin.source != "trained" and context.model.origin.training_overlap != "checked":
        return f"This review cannot tell whether the model was trained on any of these {context.noun}."
    return None
