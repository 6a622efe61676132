"""How often each 95% interval holds the true value, and how often two equal models are called different.

    python benchmarks/interval_coverage.py [--trials 2000] [--only WORDS]

All data is synthetic. The true values are the figures on four million rows from the same source.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist

import numpy as np
from threadpoolctl import threadpool_limits

from modelreview.analysis.comparisons import paired
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import FULL, LIGHT, Dependence
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import OfPredictions
from modelreview.metrics.measure import Tally
from modelreview.metrics.table import METRICS

POPULATION = 4_000_000
GROUP_SIZE = 5


def _earnings(p):
    return np.average(np.where(p.actual == 1, -4, 1) * (p.predicted == 0), weights=p.weight)


MEASURED = METRICS | {
    "python": replace(METRICS["accuracy"], name="python", formula=OfPredictions(_earnings), lowest=None, highest=None)
}
BINARY = ("roc_auc", "average_precision", "ks", "accuracy", "precision", "recall", "f1", "mcc", "log_loss", "brier")
MULTICLASS = ("roc_auc", "accuracy", "balanced_accuracy", "f1_macro", "mcc", "log_loss", "brier")
REGRESSION = ("rmse", "mae", "median_ae", "r2", "bias")


def noise(generator, rows, dependence):
    """Standard normal values, of which half the variance is shared within a group or carried on in time."""
    own = generator.normal(size=rows)
    if dependence == "groups":
        return (own + np.repeat(generator.normal(size=rows // GROUP_SIZE), GROUP_SIZE)) / np.sqrt(2)
    if dependence == "time":
        memory = 10
        return (
            own + np.convolve(generator.normal(size=rows + memory - 1), np.full(memory, memory**-0.5), "valid")
        ) / np.sqrt(2)
    return own


def two_classes(generator, rows, dependence, share):
    """Two equally good models, with a ROC AUC near 0.85, each flagging about as many rows as are positive."""
    cut = NormalDist().inv_cdf(1 - share)
    risk = noise(generator, rows, dependence)
    actual = (0.75 * risk + 0.66 * noise(generator, rows, dependence) > cut).astype(np.int8)
    for _ in range(2):
        seen = 0.95 * risk + 0.31 * noise(generator, rows, dependence)
        score = 1 / (1 + np.exp(-2.5 * (0.71 * seen - cut)))
        yield Predictions(
            "binary", np.arange(rows), actual, (seen > cut).astype(np.int8), score, True, ("no", "yes"), 1
        )


def four_classes(generator, rows, _):
    actual = generator.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    signal = 1.7 * np.eye(4)[actual] + generator.normal(size=(rows, 4))
    for _ in range(2):
        odds = np.exp(1.4 * (signal + 0.4 * generator.normal(size=(rows, 4))))
        score = odds / odds.sum(1, keepdims=True)
        yield Predictions("multiclass", np.arange(rows), actual, score.argmax(1), score, True, tuple("abcd"))


def numbers(generator, rows, dependence, skew):
    """With a skew, the errors are log-normal with that sigma."""
    signal, error = 2 * noise(generator, rows, dependence), noise(generator, rows, dependence)
    if skew:
        error = (np.exp(skew * error) - np.exp(skew**2 / 2)) / skew
    for _ in range(2):
        yield Predictions(
            "regression", np.arange(rows), signal + error, signal + 0.4 * noise(generator, rows, dependence)
        )


@dataclass(frozen=True)
class Scenario:
    name: str
    source: Callable
    rows: int
    metrics: tuple[str, ...]
    dependence: str = "rows"
    weighted: bool = False
    as_slice: bool = False  # with the lighter resampling that slices get


common, rare = partial(two_classes, share=0.3), partial(two_classes, share=0.05)
TABLES = {
    "Two classes": [
        Scenario("200 rows, 30% positive", common, 200, (*BINARY, "python")),
        Scenario("5,000 rows, 5% positive", rare, 5000, BINARY),
        Scenario("1,000 rows in 200 groups", common, 1000, BINARY, "groups"),
        Scenario("200 rows in 40 groups", common, 200, BINARY, "groups"),
        Scenario("2,000 rows, correlated in time", common, 2000, BINARY, "time"),
        Scenario("500 rows, uneven weights", common, 500, BINARY, weighted=True),
        Scenario("A slice of 1,000 rows", common, 1000, BINARY, as_slice=True),
        Scenario("50 rows, 30% positive", common, 50, BINARY),
    ],
    "Four classes": [Scenario(f"{rows:,} rows", four_classes, rows, MULTICLASS) for rows in (200, 2000)],
    "Regression": [
        Scenario("200 rows, normal errors", partial(numbers, skew=0), 200, REGRESSION),
        Scenario("200 rows, skewed errors", partial(numbers, skew=0.5), 200, REGRESSION),
        Scenario("5,000 rows, skewed errors", partial(numbers, skew=0.5), 5000, REGRESSION),
        Scenario("1,000 rows in 200 groups, skewed", partial(numbers, skew=0.5), 1000, REGRESSION, "groups"),
        Scenario("200 rows, very skewed errors", partial(numbers, skew=1), 200, REGRESSION),
    ],
}


def simulate(scenario, trials):
    """For each metric: the share of intervals that hold the truth, and of comparisons with p under 0.05."""
    s, generator = scenario, np.random.default_rng(2027)
    population = Tally(next(s.source(generator, POPULATION, s.dependence)))
    truth = {name: population.measure(MEASURED[name]).value for name in s.metrics}
    rows = np.arange(s.rows)
    group, time = (
        (rows // GROUP_SIZE if s.dependence == "groups" else None),
        (rows * 1.0 if s.dependence == "time" else None),
    )
    dependence = Dependence.among(rows, group, time)
    covered, different = ({name: [] for name in s.metrics} for _ in range(2))
    with threadpool_limits(1):
        for trial in range(trials):
            weight = generator.lognormal(sigma=0.7, size=s.rows) if s.weighted else None
            effort, seed = LIGHT if s.as_slice else FULL, trial // 50
            a, b = (
                Sample(replace(p, weight=weight), dependence, seed, effort)
                for p in s.source(generator, s.rows, s.dependence)
            )
            for name in s.metrics:
                figure, difference = estimate(a, MEASURED[name]), paired(a, b, MEASURED[name])
                if figure.low is not None:
                    covered[name].append(figure.low <= truth[name] <= figure.high)
                if difference is not None:
                    different[name].append(difference.p_value < 0.05)
    return [{name: 100 * np.mean(shares[name]) for name in s.metrics} for shares in (covered, different)]


def print_table(title, scenarios, figures, is_good):
    names = scenarios[0].metrics
    print(f"\n| {title} | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for scenario, row in zip(scenarios, figures, strict=True):
        cells = [
            "" if name not in row else f"{row[name]:.1f}" if is_good(round(row[name], 1)) else f"**{row[name]:.1f}**"
            for name in names
        ]
        print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", default="", help="run the scenarios whose table or name holds these words")
    parser.add_argument("--jobs", type=int, default=None)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for title, listed in TABLES.items():
            if scenarios := [s for s in listed if options.only in f"{title} {s.name}"]:
                covered, different = zip(*pool.map(partial(simulate, trials=options.trials), scenarios), strict=True)
                print_table(f"{title}: coverage, %", scenarios, covered, lambda share: 92 <= share <= 98)
                print_table(f"{title}: called different, %", scenarios, different, lambda share: share <= 6)


if __name__ == "__main__":
    main()
