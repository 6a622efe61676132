"""The ways to choose which candidates to try."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from modelreview.core.errors import import_extra
from modelreview.core.limits import MAX_CANDIDATES
from modelreview.families.bounds import is_idle
from modelreview.modeling.context import SearchSummary
from modelreview.modeling.execution.engine import Procedure
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.modeling.tuning.race import adjusted, race
from modelreview.modeling.tuning.space import Dimension, Point, Side, Space, grid, sample, size_of, whole_grid
from modelreview.modeling.tuning.trials import Trial, Trials, ranked
from modelreview.result.method import Axis, Candidate, Tuning

Step = Literal["start", "expand", "refine", "halve"]

_TRIALS = 20
_FACTOR = 3  # halving keeps a third of the candidates, and gives them three times the rows
_FEWEST_ROWS = 60


@dataclass(frozen=True)
class Searched:
    best: Trial
    space: Space  # as it has grown
    steps: list[Step]


def first_candidates(config: ModelConfig) -> float:
    """How many a search starts with. A Bayesian one tries no more."""
    stated, size = config.model.search, size_of(config.space)
    if config.model.search_method in ("grid", "halving", "race") and not stated.trials:
        return size
    return min(stated.trials or _TRIALS, size)


def halving_rounds(candidates: int, rows: int) -> list[tuple[int, float]]:
    """For each round, the candidates and their share of the training rows."""
    counts = [candidates]
    while counts[-1] > _FACTOR and rows / _FACTOR ** len(counts) >= _FEWEST_ROWS:
        counts.append(math.ceil(counts[-1] / _FACTOR))
    return [(count, 1 / _FACTOR ** (len(counts) - 1 - index)) for index, count in enumerate(counts)]


def search(trials: Trials) -> Procedure[Searched]:
    config, seed = trials.config, trials.context.spec.seed
    space, method = config.space, config.model.search_method
    steps: list[Step] = ["start"]
    if not space or method == "grid":
        yield from trials.run(whole_grid(space))
        if space and config.model.search.expand:
            space = yield from _expand(trials, steps)
    elif method == "race":
        yield from race(trials, sample(space, int(first_candidates(config)), seed))
    elif method == "bayes":
        yield from _bayes(trials, int(first_candidates(config)), seed)
    else:
        points = sample(space, int(first_candidates(config)), seed)
        yield from _halve(trials, points, steps) if method == "halving" else trials.run(points)
    return Searched(trials.winner(), space, steps)


def _edges(config: ModelConfig, space: Space, point: Point) -> dict[str, Side]:
    params = config.params(point)
    sides = {name: dimension.edge(point[name]) for name, dimension in space.items() if not is_idle(name, params)}
    return {name: side for name, side in sides.items() if side}


def _expand(trials: Trials, steps: list[Step]) -> Procedure[Space]:
    space = dict(trials.config.space)
    for _ in range(trials.config.model.search.expand):
        best = trials.winner()
        # On a plateau the best point says nothing of the way out, so every edge that ties with it grows.
        tied = [trial for trial in trials.tried.values() if math.isclose(trial.merit, best.merit, rel_tol=1e-12)]
        edges = {edge for trial in tied for edge in _edges(trials.config, space, trial.point).items()}
        grown = dict(space)
        for name, side in sorted(edges):
            grown[name] = grown[name].grown(side)
        if not _edges(trials.config, space, best.point) or size_of(grown) > MAX_CANDIDATES:
            break
        space = grown
        steps.append("expand")
        yield from trials.run(whole_grid(space), len(steps) - 1)
    centre = trials.winner().point
    params = trials.config.params(centre)
    near = {n: (centre[n],) if is_idle(n, params) else dimension.around(centre[n]) for n, dimension in space.items()}
    if 1 < math.prod(map(len, near.values())) <= MAX_CANDIDATES:
        steps.append("refine")
        yield from trials.run(grid(near), len(steps) - 1)
    return space


def _halve(trials: Trials, points: list[Point], steps: list[Step]) -> Procedure[None]:
    rounds = halving_rounds(len(points), trials.rows)
    tried = yield from trials.run(points, 0, rounds[0][1])
    for count, share in rounds[1:]:
        # A candidate may have failed only for want of rows, so it gets another chance with more.
        kept = [trial for place, trial in enumerate(ranked(tried)) if place < count or trial.value is None]
        steps.append("halve")
        tried = yield from trials.run([trial.point for trial in kept], len(steps) - 1, share)


def _bayes(trials: Trials, count: int, seed: int) -> Procedure[None]:
    optuna = import_extra("optuna", "bayes", (*trials.config.key, "search", "method"))
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space, start = trials.config.space, max(min(count // 3, 10), 1)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=start)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    while len(trials.tried) < count and len(study.trials) < 5 * count:
        asked = [study.ask() for _ in range(1 if trials.tried else start)]
        points = [{name: _suggest(ask, name, dimension) for name, dimension in space.items()} for ask in asked]
        for ask, trial in zip(asked, (yield from trials.run(points)), strict=True):
            study.tell(ask, trial.merit)
    # In a small space the sampler keeps returning to its favourites.
    untried = [point for point in sample(space, 2 * count, seed) if repr(point) not in trials.tried]
    yield from trials.run(untried[: count - len(trials.tried)])


def _suggest(ask: Any, name: str, dimension: Dimension) -> Any:
    if dimension.continuous:
        return dimension.at(ask.suggest_float(name, 0, 1))
    if dimension.scale == "category":
        return dimension.values[ask.suggest_categorical(name, range(len(dimension.values)))]
    return dimension.numbers[ask.suggest_int(name, 0, len(dimension.values) - 1)]


def summary(trials: Trials, searched: Searched, part: Literal["cv", "validation", "all"]) -> SearchSummary:
    config = trials.config
    params = config.params(searched.best.point)
    if not config.space:
        return SearchSummary(params)
    method, edges = config.model.search_method, _edges(config, searched.space, searched.best.point)
    if method == "race" and len(trials.folds) == 1:  # nothing can stop early
        method = "random" if len(trials.tried) < size_of(config.space) else "grid"
    candidates = [
        Candidate(
            params=trial.point,
            value=trial.value,
            train=trial.train,
            step=trial.step,
            rows=round(trials.rows * trial.share) if method == "halving" else None,
            error=trial.error,
            stopped_after=trial.stopped_after,
            adjusted=adjusted(trial, searched.best, trials.context.metric),
        )
        for trial in trials.tried.values()
    ]
    axes = {name: Axis(scale=dimension.scale, edge=edges.get(name)) for name, dimension in searched.space.items()}
    tuning = Tuning(method=method, part=part, axes=axes, best=searched.best.number, steps=searched.steps)
    return SearchSummary(params, candidates, tuning)
