"""Why a figure fell from the reference."""

from modelreview.core.wording import difference_text, listing, point_text, rate_text, share_text, value_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Heading, Table, Text
from modelreview.report.content.cells import difference_cell, numeric
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import capital, quote, shorten
from modelreview.result.explanations import Cause, Decline

_A_GOOD_PART = 0.2


def _size(decline: Decline) -> float:
    return (decline.population.fall.value or 0) + (decline.relationship.fall.value or 0)


def _counts(cause: Cause, decline: Decline) -> bool:
    return (cause.fall.low or 0) > 0 and (cause.fall.value or 0) >= _A_GOOD_PART * _size(decline)


def _names(cause: Cause) -> str:
    return listing(shorten(name, 30) for name in cause.columns)


def why_it_fell(context: Context) -> str | None:
    """One sentence, for page one."""
    if not (decline := context.model.decline):
        return None
    info, population, relationship = context.result.metrics[decline.metric], decline.population, decline.relationship
    before, now = (point_text(figure, info) for figure in (decline.reference, decline.current))
    way = "fell" if info.better == "higher" else "worsened"
    fell = f"{capital(info.phrase)} {way} from {before} on the reference to {now}"
    mix = f"the mix of {context.noun} has changed (in {_names(population)})"
    if not population.columns:  # only the model's answers are spread otherwise
        mix = f"the mix of {context.noun}, or the model itself, has changed"
    link = f"the outcome no longer follows {_names(relationship) or 'the inputs'} as it did"
    by_population, by_relationship = _counts(population, decline), _counts(relationship, decline)
    if by_population and by_relationship:
        share = share_text(round((population.fall.value or 0) / _size(decline), 1))
        return f"{fell}: about {share} of that because {mix}, and the rest because {link}."
    if not by_population and not by_relationship:
        return f"{fell}; this much data cannot tell whether the {context.noun} or their outcomes have changed."
    other = relationship if by_population else population
    mainly = "mainly " * ((other.fall.value or 0) >= _A_GOOD_PART * _size(decline))
    return f"{fell}, {mainly}because {mix if by_population else link}."


def _surprise(context: Context, decline: Decline) -> str | None:
    if not (surprise := decline.surprise):
        return None
    is_rate = context.result.task != "regression" and (
        surprise.of == "outcome" or not context.model.origin.score or context.result.task == "multiclass"
    )
    seen, due = (rate_text(v) if is_rate else value_text(v) for v in (surprise.observed, surprise.expected))
    if surprise.of == "error":
        what = "the share of wrong answers" if is_rate else "the mean error"
    else:
        what = (
            f"the share of {quote(context.class_name(context.result.data.positive or ''))}"
            if is_rate
            else "the mean outcome"
        )
    return f"Where {shorten(surprise.rule, 120)}, {what} is {seen}; the reference would lead one to expect {due}."


def blocks(context: Context) -> Blocks:
    if not (decline := context.model.decline):
        return
    info, unmatched = context.result.metrics[decline.metric], [shorten(name, 30) for name in decline.unmatched]
    yield Heading("Why it fell", "why-it-fell")
    yield Text(sentences(why_it_fell(context), _surprise(context, decline)))
    causes = [
        (
            Cell("A changed population", note=f"other kinds of {context.noun}, with outcomes as before"),
            decline.population,
        ),
        (Cell("A changed relationship", note=f"similar {context.noun}, with other outcomes"), decline.relationship),
    ]
    rows = [
        [
            name,
            Cell(_names(cause) or "none stands out", tone="" if cause.columns else "muted"),
            difference_cell(cause.fall, info),
        ]
        for name, cause in causes
    ]
    caption = sentences(
        f"The reference was reweighted to look like these {context.noun}. What that does to its figure is the "
        "population's part, and the rest is the relationship's, which includes any change in things that the data does "
        "not record. A part below 0 helped. Under each is its 95% interval.",
        f"The values of {listing(unmatched, 4)} are mostly unlike any in the reference, so they could not be matched, "
        "and may be the cause."
        if unmatched
        else None,
    )
    columns = [Column("Cause"), Column("Inputs that account for it"), *numeric("Part of the fall", width=22)]
    yield Table(
        f"The fall of {difference_text(_size(decline), info)} in {info.phrase}, by cause", columns, rows, caption
    )
