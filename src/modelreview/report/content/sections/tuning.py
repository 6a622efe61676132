"""How settings were searched for, and whether more data would help."""

from collections.abc import Sequence

from modelreview.core.wording import counted, listing, setting_text, value_text
from modelreview.report.charts.common import metric_scale
from modelreview.report.charts.contour import STOPPED, surface
from modelreview.report.charts.plot import FULL, Plot, Scale, span
from modelreview.report.charts.search import Search
from modelreview.report.charts.theme import BEST, DASHED, EDGE, GREY, Pen
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Key, Mark, Table, Text
from modelreview.report.content.cells import count_cell, numeric, value_cell
from modelreview.report.content.context import PART_NAMES, Context, direction
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections.method import settings
from modelreview.report.content.words import shorten
from modelreview.result.method import Candidate

TITLE = "Tuning"
_METHODS = {"grid": "Grid", "random": "Random", "halving": "Successive halving", "bayes": "Bayesian", "race": "Race"}
_TRAINING = Pen(GREY, DASHED, 1.4, "square", hollow=True)
_HALVED = "Candidates that dropped out early were scored with less data."
_RACED = "One that stopped early is placed by its gap to the winner on the folds that both ran."
_MODELS_DRAWN = 6
_MOST_MARKED = 25

Series = dict[float, float | None]


def blocks(context: Context) -> Blocks:
    models = context.result.models
    searches = {name: Search(models[name], context.info) for name in context.ranked_models() if models[name].tuning}
    if searches:
        yield Text(_introduction(context, searches))
        yield _table(context, searches)
    drawn = list(searches.items())[:_MODELS_DRAWN]
    yield from (_validation_curve(context, name, search) for name, search in drawn if search.parameters)
    if any(point.held_out is not None for point in context.model.learning_curve):
        yield _learning_curve(context)
    yield from (_contour(context, name, search) for name, search in drawn if len(search.parameters) > 1)


def _introduction(context: Context, searches: dict[str, Search]) -> str:
    tried = sum(len(context.result.models[name].candidates) for name in searches)
    rows = context.rows_of(next(iter(searches.values())).tuning.part)
    at_edge = [shorten(name, 30) for name, search in searches.items() if any(p.edge for p in search.parameters)]
    return sentences(
        f"In all, {counted(tried, 'candidate was', 'candidates were')} scored by {context.info.phrase} "
        f"on the {rows}; {direction(context.info)}.",
        "A race stops a candidate once the folds so far show that it is unlikely to win by enough to matter; "
        "the winner runs every fold."
        if any(search.tuning.method == "race" for search in searches.values())
        else None,
        f"For {listing(at_edge, 5)}, the best lies at an edge of the search, so a wider one may do better."
        if at_edge
        else None,
        f"The first {_MODELS_DRAWN} of the {len(searches)} searches are drawn."
        if len(searches) > _MODELS_DRAWN
        else None,
    )


def _table(context: Context, searches: dict[str, Search]) -> Table:
    rows = []
    for name, search in searches.items():
        candidates, steps = context.result.models[name].candidates, search.tuning.steps
        failed, grown = sum(each.value is None for each in candidates), steps.count("expand")
        how = [f"expanded {'once' if grown == 1 else f'{grown} times'}"] * bool(grown) + ["refined"] * (
            "refine" in steps
        )
        if stopped := sum(bool(each.stopped_after) for each in candidates):
            how.append(f"{stopped:,} stopped early")
        edges = [f"{each.name} at its {each.edge} edge" for each in search.parameters if each.edge]
        rows.append(
            [
                Cell(name, pen=context.pens[name]),
                Cell(_METHODS[search.tuning.method], note=", ".join(how)),
                Cell(count_cell(len(candidates)).text, len(candidates), f"{failed:,} unscored" if failed else ""),
                Cell(settings(search.best.params), note=listing(edges)),
                value_cell(search.best.value, context.info),
            ]
        )
    columns = [Column("Model", 18), Column("Search", 16), *numeric("Tried", width=11), Column("Best settings")]
    return Table("What each search found", [*columns, *numeric(context.info.label, width=14)], rows)


def _placing(candidates: Sequence[Candidate]) -> str | None:
    stopped = [each for each in candidates if each.stopped_after]
    if any(each.adjusted is None for each in stopped):
        return f"{_RACED} Where the winner has no figure on those, it stands at its own."
    return _RACED if stopped else None


def _two_series(context: Context, x: Scale, held: Series, trained: Series, pen: Pen, *, joined: bool = True) -> Plot:
    plot = Plot(x, metric_scale(context.info, span([*held.values(), *trained.values()], 0.1)), height=190)
    for series, style, label in ((trained, _TRAINING, "Training"), (held, pen, "Held out")):
        points = [(at, value) for at, value in series.items() if value is not None]
        if joined and len(points) > 1:
            plot.line(points, style, label)
        for point in points if len(points) <= _MOST_MARKED or not joined else []:
            plot.point(point, style, size=18, name=label)
    return plot


def _validation_curve(context: Context, name: str, search: Search) -> Chart:
    parameter = next((each for each in search.parameters if len(each.values) > 2), search.parameters[0])
    along = list(search.best_by(parameter).values())
    scattered = search.tuning.method in ("random", "bayes") and len(search.parameters) > 1
    along = along[:: -(-len(along) // 200)]
    held = {parameter.at(each): each.value for each in along}
    trained = {parameter.at(each): each.train for each in along}
    pen = Pen(context.pens[name].colour)
    plot = _two_series(context, parameter.scale(), held, trained, pen, joined=parameter.ordered and not scattered)
    stopped = [each for each in along if each.stopped_after]
    hollow = Pen(pen.colour, hollow=True)
    for each in stopped if len(along) <= _MOST_MARKED else ():
        plot.point((parameter.at(each), each.value or 0), hollow, size=40, name=STOPPED)
    at = parameter.at(search.best)
    if (height := held.get(at)) is not None:
        plot.point((at, height), BEST, size=110, name=f"Best: {settings(search.best.params)}")
    mark: Mark = "line" if parameter.ordered and not scattered else "point"
    legend = [Key(PART_NAMES.get(search.tuning.part, "Score"), pen, mark), Key("Best", BEST, "point")]
    caption = f"The score at each value of {shorten(parameter.name, 30)}"
    caption += ", with the best of the other settings." if len(search.parameters) > 1 else "."
    if any(value is not None for value in trained.values()):
        legend.insert(0, Key("Training", _TRAINING, mark))
        caption += " Where both are poor the model is too simple; where only training is good, it overfits."
    if search.tuning.method == "halving":
        caption += f" {_HALVED}"
    if stopped:
        legend.append(Key(STOPPED, hollow, "point"))
        caption += f" {_placing(stopped)}"
    if parameter.edge:
        side = parameter.unplaced(parameter.ends[parameter.edge == "high"])
        plot.rule((side, plot.y.domain[0]), (side, plot.y.domain[1]), EDGE)
        legend.append(Key("Edge of the search", EDGE))
    best = f"{parameter.name}={setting_text(search.best.params[parameter.name])}"
    alt = f"{context.info.label} of {name} against {parameter.name}. The best is at {best}."
    return Chart(f"Validation curve of {shorten(name, 22)}", caption, alt, plot, legend)


def _contour(context: Context, name: str, search: Search) -> Chart:
    numbers = [each for each in search.parameters if each.numeric]
    x, y = (numbers if len(numbers) > 1 else search.parameters)[:2]
    plot, legend = surface(search, x, y, context.pens[name].colour)
    contoured = bool(plot.layers["area"])
    caption = sentences(
        f"A stronger colour is a better {context.info.phrase}.",
        "Between the points that were tried, the contours are interpolated." if contoured else None,
        "Each point has the best of the other settings." if len(search.parameters) > 2 else None,
        _HALVED if search.tuning.method == "halving" else None,
        _placing(search.scored),
        "A dotted box is the grid before it grew." if "expand" in search.tuning.steps else None,
    )
    alt = f"{context.info.label} of {name} over {x.name} and {y.name}. The best is at {settings(search.best.params)}."
    title = f"{'Contour plot' if contoured else 'Search grid'} of {shorten(name, 40)}"
    return Chart(title, caption, alt, plot, legend, alone=True, width=FULL)


def _learning_curve(context: Context) -> Chart:
    points = context.model.learning_curve
    held, trained = ({float(point.rows): getattr(point, part) for point in points} for part in ("held_out", "train"))
    x = Scale(f"Training {shorten(context.noun, 24)}", span([0, *held]), grid=False)
    first, last = (f"{value_text(p.held_out, context.info)} with {p.rows:,} rows" for p in (points[0], points[-1]))
    return Chart(
        f"Learning curve of {shorten(context.name, 22)}",
        "If the held-out line is still improving at the right, more data is likely to help.",
        f"Held-out {context.info.label} goes from {first} to {last}.",
        _two_series(context, x, held, trained, context.pen),
        [Key("Training", _TRAINING), Key("Held out", context.pen)],
    )
