"""Page one's sentences. Each follows from the figures by a fixed rule, and claims no more than the interval allows."""

from markupsafe import Markup

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import (
    SHARE,
    counted,
    date_text,
    figure_text,
    interval_text,
    point_text,
    share_text,
)
from modelreview.report.content.cells import difference_cell
from modelreview.report.content.context import Subject, in_plain_words, merit
from modelreview.report.content.sections.drift import drift_sentence, shifted_far
from modelreview.report.content.words import in_sentence, per_hundred, quote, say, sentences, shorten


def story(subject: Subject, *, shift_told: bool) -> list[Markup]:
    """One or two short paragraphs."""
    result = subject.result
    if not subject.measured:
        return [sentences(_not_measured(subject), drift_sentence(subject))]
    tell = {"binary": _binary, "multiclass": _multiclass, "regression": _regression, "clustering": _clustering}
    baseline, rival, caveat = _against_baseline(subject), _against_rival(subject), _caveat(subject)
    changes = [since_last_review(subject), drift_sentence(subject) if shifted_far(subject) and not shift_told else None]
    # There is room for only three, so the most pressing are kept. Those about "it" stay next to the model's name.
    kept = [part for part in (baseline, *changes, rival) if part][: 3 - bool(caveat)]
    told = [part for part in (baseline, rival, *changes) if part in kept]
    return [paragraph for paragraph in (tell[result.task](subject), sentences(*told, caveat)) if paragraph]


def _not_measured(subject: Subject) -> Markup:
    data = subject.result.data
    if data.unlabelled and not data.rows:
        text = "The outcomes of these {rows} are not known yet, so nothing here says how well <b>{name}</b> performs."
        return say(text, rows=subject.many(data.unlabelled), name=subject.name)
    reason = subject.figure(subject.result.metric).reason or "there are no rows to measure it on"
    return say("No figure could be computed for <b>{name}</b>: {reason}.", name=subject.name, reason=reason)


def _the_model(subject: Subject) -> Markup:
    named = subject.name.casefold().endswith("model")
    return say("<b>{name}</b>" if named else "the <b>{name}</b> model", name=subject.name)


def _in_a_hundred(figure: Estimate) -> str:
    """Such as "about 74 (70 to 78)"."""
    assert figure.value is not None
    likely = interval_text(figure, SHARE, 0).replace("%", "")
    ends = set(likely.split(" to "))
    return per_hundred(figure.value) + (f" (likely {likely})" if len(ends) > 1 else "")


def _binary(subject: Subject) -> Markup:
    recall, precision, area = (subject.figure(name) for name in ("recall", "precision", "roc_auc"))
    words = {"noun": subject.noun, "kind": subject.positives, "model": _the_model(subject)}
    rate = subject.positive_rate
    if recall.value is not None:
        caught = say("Of every 100 {noun} {kind}, {model} flags {found}.", found=_in_a_hundred(recall), **words)
        if precision.value is None:
            return sentences(caught, f"It flags no {subject.noun} at all at this threshold.")
        chance = "" if rate is None else f"; picking {subject.noun} at random would find {per_hundred(rate)}"
        return sentences(caught, f"Of every 100 that it flags, {_in_a_hundred(precision)} are right{chance}.")
    if area.value is not None:
        text = "Given 100 pairs of {noun}, one {kind} and one not, {model} puts {right} in the right order; "
        ranked = say(text + "a coin would get 50.", right=_in_a_hundred(area), **words)
        if not subject.charts.gains:
            return ranked
        found = share_text(subject.charts.gains[0].captured)
        return sentences(ranked, f"The tenth that it ranks highest holds {found} of all those {subject.positives}.")
    absent = say("There are no {noun} {kind} here, so it is unknown how many {model} would catch.", **words)
    return sentences(absent, _right_answers(subject))


def _right_answers(subject: Subject) -> Markup | None:
    accuracy, guessed = subject.figure("accuracy"), subject.figure("accuracy", BASELINE).value
    if accuracy.value is None:
        return None
    return say(
        "Of every 100 {noun}, {model} puts {right} in the right class{guess}.",
        noun=subject.noun,
        model=_the_model(subject),
        right=_in_a_hundred(accuracy),
        guess="" if guessed is None else f"; always naming the most common class would get {per_hundred(guessed)}",
    )


def _multiclass(subject: Subject) -> Markup:
    recalls = {label: part.metrics.get("recall") for label, part in subject.model.classes.items()}
    found = {label: figure for label, figure in recalls.items() if figure and figure.value is not None}
    label = min(found, key=lambda label: found[label].value or 0, default=None)
    if label is None or found[label].value == 1:
        return sentences(_right_answers(subject))
    weakest = f"It did worst on the class {quote(label, 40)}: of every 100, it finds {_in_a_hundred(found[label])}."
    return sentences(_right_answers(subject), weakest)


def _regression(subject: Subject) -> Markup:
    metrics = subject.result.metrics
    miss, guessed, middle = subject.figure("mae"), subject.figure("mae", BASELINE), subject.figure("median_ae")
    likely = interval_text(miss, metrics["mae"])
    typical = say(
        "On average, {model} misses the actual {target} by {miss}{likely}{guess}.",
        model=_the_model(subject),
        target=shorten(subject.result.data.target or "value", 40),
        miss=point_text(miss, metrics["mae"]),
        likely=f" (likely {likely})" if likely else "",
        guess=""
        if guessed.value is None
        else f"; guessing the mean would miss by {point_text(guessed, metrics['mae'])}",
    )
    half = f"For half of the {subject.noun}, the miss is {point_text(middle, metrics['median_ae'])} or less."
    bias = subject.figure("bias")
    # A lean is told when it is both beyond chance and a good part of the miss.
    if bias.value and bias.low and bias.high and bias.low * bias.high > 0 and abs(bias.value) > (miss.value or 0) / 4:
        size = point_text(bias, metrics["bias"]).lstrip("−")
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


def _clustering(subject: Subject) -> Markup:
    found = subject.model.clustering
    assert found is not None
    sizes = [cluster.rows for cluster in found.clusters if cluster.name != "noise"]
    spread = f", of {min(sizes):,} to {max(sizes):,} each" if len(set(sizes)) > 1 else ""
    noise = f", and leaves {share_text(found.noise_share)} of them out as noise" if found.noise_share else ""
    told = say(
        "From {rows}, {model} forms {groups}{spread}{noise}.",
        rows=subject.many(subject.row_count),
        model=_the_model(subject),
        groups=counted(len(sizes), "group"),
        spread=spread,
        noise=noise,
    )
    silhouette, match = subject.figure("silhouette"), subject.figure("adjusted_rand")
    scale = "on a scale where 0 is overlapping and 1 is fully apart"
    apart = f"The groups are {separation(silhouette)}: {point_text(silhouette, subject.result.metrics['silhouette'])}"
    known = None
    if match.value is not None:
        agreement = figure_text(match, subject.result.metrics["adjusted_rand"])
        known = f"Their match with the known classes is {agreement}, where 0 is chance and 1 is exact."
    return sentences(told, f"{apart}, {scale}." if silhouette.value is not None else None, known)


def _against_baseline(subject: Subject) -> str | None:
    if not (compared := subject.comparison(BASELINE)):
        return None
    measure, guess = in_plain_words(subject.info), f"a baseline that knows nothing about the {subject.noun}"
    if compared.winner is None:
        return f"In {measure}, this much data cannot tell it from {guess}."
    return f"In {measure}, it is clearly {'worse' if compared.winner == BASELINE else 'better'} than {guess}."


def _against_rival(subject: Subject) -> Markup | None:
    """Against the best of the other models or, where there is one, a model that is clearly better."""
    result, info = subject.result, subject.info
    rivals = [name for name in subject.ranked_models() if name not in (result.selected, BASELINE)]
    compared = [item for name in rivals if (item := subject.comparison(name))]
    if not compared:
        return None
    item = next((item for item in compared if item.winner == item.b), compared[0])
    size = difference_cell(Estimate(item.difference, item.low, item.high), info).text.lstrip("−")
    gap = f"{size} in {in_sentence(info.label)}"
    if item.winner == item.a:
        text = "Its lead over {which}<b>{rival}</b> ({gap}) is more than chance."
    elif item.winner:
        text = "The <b>{rival}</b> model does clearly better, by {gap}."
    elif abs(item.difference) < 1e-12:
        text = "It ties with <b>{rival}</b> on these {noun}."
    elif (item.difference > 0) == (info.better == "higher"):
        text = "Its lead over {which}<b>{rival}</b> ({gap}) is too small to tell from chance on this much data."
    else:
        text = "It trails <b>{rival}</b> by {gap}, which is too little to tell from chance on this much data."
    which = "the runner-up " if len(rivals) > 1 else ""
    return say(text, rival=shorten(item.b, 48), gap=gap, noun=subject.noun, which=which)


def since_last_review(subject: Subject) -> str | None:
    metric, info = subject.result.metric, subject.info
    now = subject.model.test.get(metric)
    earlier = [run for run in subject.result.history.runs if not run.not_comparable and metric in run.figures]
    last = next((run for run in reversed(earlier) if run.figures[metric].value is not None), None)
    if last is None or now is None or now.value is None or last.figures[metric].value == now.value:
        return None
    then = last.figures[metric]
    moved = f"Since the review of {date_text(last.as_of)}, {in_sentence(info.label)} has gone from "
    moved += f"{point_text(then, info)} to {point_text(now, info)}"
    if now.low is None or now.high is None or then.low is None or then.high is None:
        return f"{moved}."
    if now.low <= then.high and then.low <= now.high:
        return f"{moved}; the two intervals overlap."
    return f"{moved}, which is clearly {'better' if merit(now.value, info) > merit(then.value, info) else 'worse'}."


def _caveat(subject: Subject) -> str | None:
    if subject.result.task == "clustering":
        return None
    if subject.part != "test":
        return f"No {subject.noun} were kept back for a final test, so these figures may be somewhat too good."
    if subject.model.origin.source != "trained" and subject.model.origin.training_overlap != "checked":
        return f"This review cannot tell whether the model was trained on any of these {subject.noun}."
    return None
