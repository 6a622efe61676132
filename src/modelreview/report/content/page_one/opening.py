"""Page one's first paragraph: how well the model does what it is for."""

import math

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import (
    PLAIN,
    SHARE,
    counted,
    decimals_for,
    figure_text,
    interval_text,
    point_text,
    rate_text,
    share_text,
    value_text,
)
from modelreview.metrics.table import METRICS
from modelreview.report.content.context import Context
from modelreview.report.content.rates import rate_texts
from modelreview.report.content.rich import Rich, bold, say, sentences
from modelreview.report.content.words import per_hundred, quote, shorten


def opening(context: Context) -> Rich:
    by_use = {"ranking": _ranking, "budget": _budget, "totals": _totals}
    by_task = {"binary": _binary, "multiclass": _multiclass, "regression": _regression, "clustering": _clustering}
    return by_use.get(context.use, by_task[context.result.task])(context)


def _the_model(context: Context) -> Rich:
    named = context.name.casefold().endswith("model")
    return say("{name}" if named else "the {name} model", name=bold(context.name))


def _in_a_hundred(figure: Estimate) -> str:
    """Such as "about 74 (70 to 78)"."""
    assert figure.value is not None
    low, high = (round(100 * (end or 0)) for end in (figure.low, figure.high))
    return per_hundred(figure.value) + f" (likely {low} to {high})" * (low != high)


def _in_percent(figure: Estimate) -> str:
    """Such as "74% (likely 70% to 78%)"."""
    likely = interval_text(figure, SHARE)
    return point_text(figure, SHARE) + f" (likely {likely})" * bool(likely)


def _by_weight(context: Context, told: Rich) -> Rich:
    """With weights, every share and mean is of the weight."""
    return sentences(told, f"These figures are weighted by {context.weight_name}." if context.weighted else None)


def _binary(context: Context) -> Rich:
    recall, precision = context.figure("recall"), context.figure("precision")
    words = {"noun": context.noun, "kind": context.positives, "model": _the_model(context)}
    if recall.value is None:
        return _ranking(context)
    rate, weight = context.positive_rate or 0, context.weight_name
    # A reader who asked for sensitivity or PPV looks for those words.
    first, second = (
        f", its {context.term(name).phrase}" * (context.term(name).label != METRICS[name].label)
        for name in ("recall", "precision")
    )
    if context.weighted:
        text = "By {weight}, {model} flags {found} of the {noun} {kind}{term}."
        caught = say(text, weight=weight, found=_in_percent(recall), term=first, **words)
    else:
        text = "Of every 100 {noun} {kind}, {model} flags {found}{term}."
        caught = say(text, found=_in_a_hundred(recall), term=first, **words)
    if precision.value is None:
        return sentences(caught, f"It flags no {context.noun} at all at this threshold.")
    if context.weighted:
        right = f"Of what it flags, {_in_percent(precision)} by {weight} is right{second}"
        return sentences(caught, f"{right}; picking at random would find {rate_text(rate)}.")
    right = f"Of every 100 that it flags, {_in_a_hundred(precision)} are right{second}"
    return sentences(caught, f"{right}; picking {context.noun} at random would find {per_hundred(rate)}.")


def _ranking(context: Context) -> Rich:
    area, words = (
        context.figure("roc_auc"),
        {"noun": context.noun, "kind": context.positives, "model": _the_model(context)},
    )
    if area.value is None and context.positive_rate == 1:
        return say("All the {noun} here are {kind}, so it is unknown how well {model} ranks them.", **words)
    if area.value is None:
        absent = say("There are no {noun} {kind} here, so it is unknown how many {model} would catch.", **words)
        return sentences(absent, _right_answers(context))
    text = "Given 100 pairs of {noun}, one {kind} and one not, {model} puts {right} in the right order; "
    ranked = say(text + "a coin would get 50.", right=_in_a_hundred(area), **words)
    kind = context.positives
    found = [share_text(row.captured) for row in context.charts.gains if math.isclose(row.share, 0.1)]
    top = f"The tenth that it ranks highest holds {found[0]} of all those {kind}." if found else None
    return _by_weight(context, sentences(ranked, _level(context) or top))


def _level(context: Context) -> str | None:
    """Whether the probabilities add up to what happened."""
    ratio, calibration = context.figure("actual_to_expected"), context.charts.calibration
    if ratio.value is None or calibration is None:
        return None
    expected, observed = rate_texts([calibration.mean_predicted, calibration.mean_observed], SHARE)
    return f"It expected a rate of {expected}, and the actual rate was {observed}{_against_chance(ratio)}."


def _against_chance(ratio: Estimate) -> str:
    if ratio.low is None or ratio.high is None:
        return ""
    side = "higher" if ratio.low > 1 else "lower" if ratio.high < 1 else None
    return f", which is {side} than chance explains" if side else ", which is within chance of that"


def _budget(context: Context) -> Rich:
    budget, recall, precision = context.model.budget, context.figure("recall"), context.figure("precision")
    assert budget is not None
    if recall.value is None or precision.value is None:
        return _ranking(context)
    chance = rate_text(context.positive_rate or 0)
    spent = say(
        "With {alerts} to spend, {share} of the {noun}, {model} catches {found} of those {kind}.",
        alerts=counted(budget.flagged, "alert"),
        share=rate_text(budget.flagged / context.row_count),
        noun=context.noun,
        model=_the_model(context),
        found=_in_percent(recall),
        kind=context.positives,
    )
    right = f"Of its alerts, {_in_percent(precision)} are right; at random, {chance} would be."
    return _by_weight(context, sentences(spent, right))


def _totals(context: Context) -> Rich:
    ratio, grades = context.figure("actual_to_expected"), list(context.model.grades.items())
    if ratio.value is None:
        return _regression(context)
    beyond = ratio.low is not None and ratio.high is not None and not ratio.low <= 1 <= ratio.high
    level = say(
        "In total, the actual {target} came to {share} of what {model} predicted{reading}.",
        target=shorten(context.result.data.target or "value", 40),
        share=_in_percent(ratio),
        model=_the_model(context),
        reading=f", so it predicts too {'little' if ratio.value > 1 else 'much'}" * beyond,
    )
    order = None
    if len(grades) > 1:
        low, *_, high = sorted((grade for _, grade in grades), key=lambda grade: grade.expected or 0)
        most, least = rate_texts([high.observed, low.observed], PLAIN)
        order = (
            f"The mean was {most} in the {share_text(high.share)} of {context.weight_name or context.noun} that it "
            f"rates highest, and {least} in the {share_text(low.share)} that it rates lowest."
        )
    return _by_weight(context, sentences(level, order))


def _right_answers(context: Context) -> Rich | None:
    accuracy, guessed = context.figure("accuracy"), context.figure("accuracy", BASELINE).value
    if accuracy.value is None:
        return None
    if context.weighted:
        text = "By {weight}, {model} puts {right} of the {noun} in the right class{guess}."
        guess = "" if guessed is None else f"; always naming the largest class would get {share_text(guessed)}"
        words = {"weight": context.weight_name, "noun": context.noun, "model": _the_model(context)}
        return say(text, right=_in_percent(accuracy), guess=guess, **words)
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
    finds = f"of every 100, it finds {_in_a_hundred(found[label])}"
    if context.weighted:
        finds = f"it finds {_in_percent(found[label])}"
    return sentences(_right_answers(context), f"It did worst on the class {quote(label, 40)}: {finds}.")


def _regression(context: Context) -> Rich:
    metrics = context.result.metrics
    miss, guessed, middle = context.figure("mae"), context.figure("mae", BASELINE), context.figure("median_ae")
    likely = interval_text(miss, metrics["mae"])
    typical = say(
        "On average{weighted}, {model} misses the actual {target} by {miss}{likely}{guess}.",
        model=_the_model(context),
        weighted=f", weighted by {context.weight_name}" * context.weighted,
        target=shorten(context.result.data.target or "value", 40),
        miss=point_text(miss, metrics["mae"]),
        likely=f" (likely {likely})" if likely else "",
        guess=""
        if guessed.value is None
        else f"; guessing the mean would miss by {point_text(guessed, metrics['mae'])}",
    )
    mass = context.weight_name or context.noun
    half = f"For half of the {mass}, the miss is {point_text(middle, metrics['median_ae'])} or less."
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
