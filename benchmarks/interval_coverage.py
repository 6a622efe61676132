"""How often each 95% interval holds the truth, two equal models are called different, and noise beats the baseline.

    python benchmarks/interval_coverage.py [--trials 400] [--only WORDS]

All data is synthetic. The true values are the figures on two million independent rows from the same source.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import coverage_audits
import coverage_sources as sources
import numpy as np
from coverage_sources import INDEPENDENT, Layout
from threadpoolctl import threadpool_limits

from modelreview.analysis.comparisons import paired
from modelreview.analysis.guessing import against_guessing
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import FULL, LIGHT, Dependence, Effort
from modelreview.metrics.definition import OfPredictions
from modelreview.metrics.measure import Tally
from modelreview.metrics.table import METRICS

COVERED, DIFFERENT, BEATS = "coverage", "equal models called different", "noise that beats the baseline"
AIMS = {COVERED: (92, 100), DIFFERENT: (0, 6), BEATS: (0, 2.5)}


def _f1(p):
    weight = np.ones(len(p)) if p.weight is None else p.weight
    return 2 * (weight @ (p.actual & p.predicted)) / (weight @ (p.actual + p.predicted))


MEASURED = METRICS | {
    "python": replace(METRICS["f1"], name="python", formula=OfPredictions(_f1), lowest=None, highest=None, custom=True)
}


@dataclass(frozen=True)
class Scenario:
    name: str
    source: Callable
    rows: int
    metrics: tuple[str, ...]
    layout: Layout = INDEPENDENT
    questions: tuple[str, ...] = (COVERED, DIFFERENT)
    weighted: bool = False
    effort: Effort = FULL

    def trials(self, generator, population):
        """Without end: a model, an equal one, the rows' dependence and the true figures."""
        whole = Tally(next(self.source(generator, population, INDEPENDENT)))
        truth = {name: whole.measure(MEASURED[name]).value for name in self.metrics}
        dependence = self.layout.dependence(self.rows)
        while True:
            weight = {"weight": generator.lognormal(sigma=0.7, size=self.rows)} if self.weighted else {}
            a, b = (replace(p, **weight) for p in self.source(generator, self.rows, self.layout))
            yield a, b, dependence, truth


class OutOfFold(Scenario):
    """The truth is the figure, on new rows, of the model that is fitted on all the rows."""

    def trials(self, generator, population):
        while True:
            held_out, new = self.source(generator, self.rows)
            new = Tally(new)
            yield held_out, held_out, Dependence(), {name: new.measure(MEASURED[name]).value for name in self.metrics}


TWO = ("roc_auc", "average_precision", "ks", "accuracy", "precision", "recall", "npv", "f1", "mcc", "net_benefit")
TWO += ("log_loss", "brier", "actual_to_expected", "calibration_slope")
SOME = ("roc_auc", "accuracy", "recall", "f1", "log_loss", "actual_to_expected", "calibration_slope")
FOUR = ("roc_auc", "accuracy", "balanced_accuracy", "f1_macro", "mcc", "log_loss", "brier")
NUMBERS = ("rmse", "mae", "median_ae", "r2", "bias", "wape", "rmsle", "gini", "actual_to_expected", "gamma_deviance")
CLAIMS = ("gini", "actual_to_expected", "poisson_deviance", "tweedie_deviance")
ALL = (COVERED, DIFFERENT, BEATS)
SIX_MONTHS, PANEL = Layout(months=6), Layout(months=12, group_size=12, group_share=0.3)
common, rare = partial(sources.two_classes, share=0.3), partial(sources.two_classes, share=0.05)
normal, skewed = partial(sources.numbers, skew=0), partial(sources.numbers, skew=0.5)


def _events(events, area, blind=0.0, **keys):
    name = f"About {events} events, AUC {area}" + ", one model blind to some" * bool(blind)
    return Scenario(name, partial(sources.few_events, area=area, blind=blind), 40 * events, **{"metrics": TWO, **keys})


def _out_of_fold(rows, inputs, strength):
    name = f"Out of fold: {rows} rows, {inputs} {'inputs' if strength else 'useless inputs'}"
    source = partial(sources.out_of_fold, inputs=inputs, strength=strength)
    return OutOfFold(name, source, rows, SOME[:5], questions=(COVERED,))


TABLES = {
    "Two classes": [
        Scenario("200 rows, 30% positive", common, 200, (*TWO, "selection_rate", "python"), questions=ALL),
        Scenario("50 rows, 30% positive", common, 50, TWO),
        Scenario("5,000 rows, 5% positive", rare, 5000, SOME),
        Scenario("200 rows in 40 groups", common, 200, TWO, Layout(group_size=5)),
        Scenario("500 rows, uneven weights", common, 500, TWO, weighted=True),
        Scenario("A slice of 2,000 rows", rare, 2000, (*TWO, "python"), questions=(COVERED,), effort=LIGHT),
        Scenario("A slice of 100 rows", common, 100, ("f1", "python"), questions=(COVERED,), effort=LIGHT),
        _events(5, 0.86, questions=ALL),
        _events(10, 0.98),
        _events(20, 0.93),
        _events(20, 0.9, 0.16, metrics=("roc_auc",)),
        Scenario("600 rows, correlated in time", common, 600, SOME, Layout(memory=6)),
        Scenario("Six months, each with a shock", common, 600, SOME, SIX_MONTHS),
        Scenario("A panel of 50 by twelve months", common, 600, SOME, PANEL),
        _out_of_fold(100, 20, 2),
        _out_of_fold(400, 10, 2),
        _out_of_fold(200, 20, 0),
    ],
    "Four classes": [Scenario("200 rows", sources.four_classes, 200, FOUR, questions=ALL)],
    "Regression": [
        Scenario("200 rows, normal errors", normal, 200, NUMBERS, questions=ALL),
        Scenario("200 rows, skewed errors", skewed, 200, NUMBERS),
        Scenario("200 rows, very skewed errors", partial(sources.numbers, skew=1), 200, NUMBERS[:5]),
        Scenario("1,000 rows in 200 groups, skewed", skewed, 1000, NUMBERS[:5], Layout(group_size=5)),
        Scenario("600 rows, skewed, correlated in time", skewed, 600, NUMBERS[:5], Layout(memory=6)),
        Scenario("Six months, each with a shock", normal, 1200, NUMBERS[:5], SIX_MONTHS),
        Scenario("The same, with daily dates", normal, 1200, NUMBERS[:5], replace(SIX_MONTHS, daily=True)),
        Scenario("A panel of 100 by twelve months", normal, 1200, NUMBERS[:5], PANEL),
        *(
            Scenario(f"{rows:,} rows, unequal tails", sources.unequal_tails, rows, ("rmse",))
            for rows in (200, 500, 2000)
        ),
        Scenario("2,000 policies, 90% zeros", sources.claims, 2000, CLAIMS, questions=ALL),
    ],
}


def simulate(scenario, trials, population=2_000_000):
    """For each question and metric, the percentage of trials that answer yes."""
    generator, answers = np.random.default_rng(2027), defaultdict(list)
    drawn = scenario.trials(generator, population)
    with threadpool_limits(1):
        for trial, (*models, dependence, truth) in zip(range(trials), drawn, strict=False):
            models.append(sources.useless(models[0], generator))
            a, b, noise = (Sample(p, dependence, trial // 100, scenario.effort) for p in models)
            for name in scenario.metrics:
                metric = MEASURED[name]
                if COVERED in scenario.questions and (figure := estimate(a, metric)).low is not None:
                    answers[COVERED, name].append(figure.low <= truth[name] <= figure.high)
                if DIFFERENT in scenario.questions and (found := paired(a, b, metric)):
                    answers[DIFFERENT, name].append(found.p_value < 0.05)
                if BEATS in scenario.questions and (found := against_guessing(noise, metric)):
                    answers[BEATS, name].append(min(metric.lead(found.low), metric.lead(found.high)) > 0)
    return {key: 100 * np.mean(values) for key, values in answers.items()}


def print_table(title, question, figures):
    names = list(dict.fromkeys(name for row in figures.values() for asked, name in row if asked == question))
    lowest, highest = AIMS[question]
    if names:
        print(f"\n| {title}: {question}, % | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for scenario, row in figures.items():
        shares = [row.get((question, name)) for name in names]
        if any(share is not None for share in shares):
            cells = ["" if s is None else f"{s:.1f}" if lowest <= s <= highest else f"**{s:.1f}**" for s in shares]
            print(f"| {scenario} | {' | '.join(cells)} |", flush=True)


OTHER_FIGURES = coverage_audits.TRIALS


def simulate_other(name, trials):
    generator = np.random.default_rng(2027)
    with threadpool_limits(1):
        found = [OTHER_FIGURES[name](generator) for _ in range(trials)]
    return {(COVERED, "covered"): 100 * np.mean([f.low <= truth <= f.high for f, truth in found if f.low is not None])}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--only", default="", help="run the scenarios whose table or name holds these words")
    parser.add_argument("--jobs", type=int, default=None)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for title, listed in TABLES.items():
            if scenarios := [s for s in listed if options.only in f"{title} {s.name}"]:
                figures = list(pool.map(partial(simulate, trials=options.trials), scenarios))
                for question in AIMS:
                    print_table(title, question, {s.name: row for s, row in zip(scenarios, figures, strict=True)})
        names = [name for name in OTHER_FIGURES if options.only in f"Other figures {name}"]
        figures = pool.map(partial(simulate_other, trials=options.trials), names)
        print_table("Other figures", COVERED, dict(zip(names, figures, strict=True)))


if __name__ == "__main__":
    main()
