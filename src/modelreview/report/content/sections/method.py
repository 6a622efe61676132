"""How the rows were divided, how each model was made, and what was chosen on which rows."""

from modelreview.core.wording import counted, listing, setting_text, share_text
from modelreview.report.charts.theme import GRID, INK, Pen, tint
from modelreview.report.content.blocks import Blocks, Cell, Column, Diagram, Key, Segment, Table, Text
from modelreview.report.content.context import PART_NAMES, Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import sentence, shorten
from modelreview.result.models import ModelResult

TITLE = "Method"
_HOLDOUTS = {
    "random": "drawn at random",
    "stratified": "drawn at random, with each class in proportion",
    "grouped": "drawn so that no group is on both sides",
    "time": "the latest in time",
    "column": "named by a column of the data",
    "file": "taken from a file of their own",
}
_FOLDS = {
    "random": "drawn at random",
    "stratified": "with each class in proportion",
    "grouped": "that keep each group whole",
    "time": "that always train on the past and score on what follows",
}
_FOLDS_DRAWN = 5


def blocks(context: Context) -> Blocks:
    result, method = context.result, context.result.method
    dropped = method.dropped_for_groups
    later = f"{context.many(dropped)} were kept out of training, as their groups are tested later." if dropped else None
    division, choices = sentences(_holdout(context), _folds(context), later, *method.notes), _choices(context)
    if result.task != "clustering" and (len(method.parts) > 1 or method.cv):
        yield Text(division)
        yield _diagram(context)
        yield from [Text(choices)] * bool(choices)
    else:
        yield Text(sentences(division, choices))
    prepared = [model.origin.preprocessing for model in result.models.values() if model.origin.source == "trained"]
    shared = [step for step in prepared[0] if all(step in steps for steps in prepared)] if len(prepared) > 1 else []
    rows = [
        [Cell(name, pen=context.pens[name]), Cell(_made(model, shared)), Cell(settings(model.params))]
        for name, model in result.models.items()
    ]
    columns = [Column("Model", 22), Column("What it is"), Column("Settings", 30)]
    if not any(model.params for model in result.models.values()):
        columns, rows = columns[:2], [row[:2] for row in rows]
    yield Table(
        "How each model was made",
        columns,
        rows,
        sentences("For every trained model:", *map(sentence, shared)) if shared else "",
        most=20,
    )


def settings(params: dict[str, object], most: int = 10) -> str:
    stated = [f"{name}={shorten(setting_text(value), 40)}" for name, value in params.items()]
    return ", ".join(stated[:most]) + (f" and {len(stated) - most} more" if len(stated) > most else "")


def _holdout(context: Context) -> str:
    method, noun = context.result.method, context.noun
    if context.result.task == "clustering":
        return (
            f"Clustering has no outcome to predict, so all the {noun} were used both to form and to judge the groups."
        )
    if method.holdout == "all":
        return f"Nothing was trained in this review, so all the {noun} with a known outcome served as the test."
    test = method.parts.get("test")
    if method.holdout == "none" or test is None:
        return f"No {noun} were kept back for a final test."
    share = share_text(test.rows / sum(part.rows for part in method.parts.values()))
    return (
        f"The test set holds {context.many(test.rows)} ({share}), {_HOLDOUTS[method.holdout]}. "
        "They played no part in any fitting or choice made here."
    )


def _trains(context: Context) -> bool:
    return any(model.origin.source == "trained" for model in context.result.models.values())


def _folds(context: Context) -> str | None:
    method, noun = context.result.method, context.noun
    if validation := method.parts.get("validation"):
        use = "scored the candidates" if _trains(context) else "stands apart from them"
        return f"A validation set of {context.many(validation.rows)} {use}."
    if method.cv is None or context.result.task == "clustering":
        return None
    if method.cv == "loo":
        told = f"Each of the training {noun} was left out in turn, and predicted by a model fitted on the rest."
    else:
        again = f", and this was repeated {method.repeats} times" if method.repeats > 1 else ""
        told = (
            f"The training {noun} were cross-validated in {counted(method.folds, 'fold')} {_FOLDS[method.cv]}{again}."
        )
    if method.inner_folds:
        trained = [model for model in context.result.models.values() if model.origin.source == "trained"]
        chosen = ["settings"] * any(model.tuning for model in trained)
        chosen += ["threshold"] * any(model.threshold_choice and model.threshold_choice.part for model in trained)
        inner = f"each fold chose its own {listing(chosen)} in {counted(method.inner_folds, 'inner fold')}"
        told += f" The folds were nested: {inner}." if chosen else " The folds were nested, but had nothing to choose."
    return f"{told} Every step of preprocessing was fitted inside each fold."


def _choices(context: Context) -> str:
    result, label = context.result, context.info.phrase
    chosen = {
        "spec": "because the spec names it",
        "first": "because the spec lists it first",
        "only": "",
        "cv": f"because it had the best {label} in cross-validation",
        "validation": f"because it had the best {label} on the {context.rows_of('validation')}",
        "all": f"because it had the best {label}",
    }[result.selected_by]
    tuned = {name: model.tuning for name, model in result.models.items() if model.tuning}
    told = [f"The report is about {context.name} {chosen}." if chosen else None]
    if tuned:
        part = next(iter(tuned.values())).part
        names = listing((shorten(name, 30) for name in tuned), 6)
        told.append(f"Settings for {names} were chosen by {label} on the {context.rows_of(part)}.")
        if part == "cv" and not result.method.inner_folds:
            told.append("The same folds tuned and scored them, so their cross-validated figures are optimistic.")
    if (choice := context.model.threshold_choice) and choice.part:
        told.append(f"The threshold was chosen on the {context.rows_of(choice.part)}.")
    return sentences(*told)


def _made(model: ModelResult, told_once: list[str]) -> str:
    origin = model.origin
    told = [origin.description, *(step for step in origin.preprocessing if step not in told_once)]
    if origin.source == "file":
        checked = origin.training_overlap == "checked"
        told.append(f"Overlap of its training data with the test set {'was checked' if checked else 'is unknown'}.")
    return " ".join(map(sentence, [*told, *origin.notes]))


def _diagram(context: Context) -> Diagram:
    method = context.result.method
    total = sum(part.rows for part in method.parts.values())
    roles = {"train": "train", "validation": "held", "test": "test"}
    whole = []
    for name, part in method.parts.items():
        share, count = part.rows / total, f"{part.rows:,}"
        label = f"{PART_NAMES[name]}: {count}" if share > 0.17 else count if share > 0.09 else ""
        whole.append(Segment(roles[name], share, label))
    bars = [("All data", whole)]
    training = method.parts["train"].rows if "train" in method.parts else 0
    before = 0.0
    for number, fold in enumerate(method.fold_sizes[:_FOLDS_DRAWN], start=1):
        held = max(fold.held_out, training / 150)
        start = fold.train if method.cv == "time" else before
        after = max(training - start - held, 0)
        sizes = [("train", start), ("held", held), ("unused" if method.cv == "time" else "train", after)]
        bars.append((f"Fold {number}", [Segment(role, rows / total) for role, rows in sizes if rows]))
        before += held
    colours = segment_colours(context.accent)
    names = {"train": "Fitted on", "held": "Scored, to tune and select", "test": "Final test", "unused": "Not used"}
    if not _trains(context):
        names |= {"train": "Training", "held": "Validation"}
    drawn = {segment.role for _, segments in bars for segment in segments}
    legend = [Key(label, Pen(colours[role]), "box") for role, label in names.items() if role in drawn]
    caption = f"Each bar stands for the {context.noun}, divided by how they were used."
    if method.folds > len(bars) - 1 > 0:
        caption += f" The first {len(bars) - 1} of {method.folds:,} folds are drawn."
    return Diagram("How the data was divided", caption, bars, legend, colours)


def segment_colours(accent: str) -> dict[str, str]:
    return {"train": tint(accent, 0.22), "held": tint(accent, 0.62), "test": INK, "unused": GRID}
