"""How often weak segments are found, how near the estimates come, and whether a decline gets its true cause.

    python benchmarks/explanations.py [--trials 40] [--adult PATH/adult.data]

Everything is seeded, and goes through the Python API. The segments' tables are synthetic.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import modelreview

ADULT = [
    *("age", "workclass", "fnlwgt", "education", "education_num", "marital", "occupation", "relationship", "race"),
    *("sex", "gain", "loss", "hours", "country", "income"),
]
# Each marks 5% of the rows.
SEGMENTS = {
    "one number": (["age"], lambda t: t["age"] >= 77),
    "one category": (["channel"], lambda t: t["channel"] == "broker"),
    "two inputs": (["region", "age"], lambda t: (t["region"] == "north") & (t["age"] >= 68)),
    "an input that drives the prediction": (["x1"], lambda t: t["x1"] > 1.645),
}
NOISES = {
    "even noise": lambda mean, draw: mean + draw.normal(size=len(mean)),
    "heavy tails": lambda mean, draw: mean + draw.standard_t(2.5, size=len(mean)),
    "noise in proportion to the prediction": lambda mean, draw: mean * draw.lognormal(-0.125, 0.5, len(mean)),
    "noise that grows from the middle": lambda m, draw: m + draw.normal(size=len(m)) * (1 + np.abs(m - 10) / 2),
    "counts": lambda mean, draw: draw.poisson(mean / 10),
}
SUBPOPULATIONS = {
    "aged under 30": pl.col("age") < 30,
    "aged 50 or more": pl.col("age") >= 50,
    "no college": pl.col("education_num") < 10,
    "a degree": pl.col("education_num") >= 13,
    "under 35 hours": pl.col("hours") < 35,
    "50 hours or more": pl.col("hours") >= 50,
}
NARROWER = {
    "over 40, with long hours": (pl.col("age") > 40) & (pl.col("hours") > 40),
    "a degree, with long hours": (pl.col("education_num") >= 13) & (pl.col("hours") > 40),
    "over 40, with a degree": (pl.col("age") > 40) & (pl.col("education_num") >= 13),
}
# A row's chance of being drawn is the square of its percentile in one input.
TILTED = {
    f"tilted to more {name}": (pl.col(name).rank() / pl.len()) ** 2 > pl.int_range(pl.len()) / pl.len()
    for name in ("age", "education_num", "hours")
}
KINDS = {"all by one input": SUBPOPULATIONS, "all by two inputs": NARROWER, "all tilted": TILTED}
SHIFTS = SUBPOPULATIONS | NARROWER | TILTED


def reviewed(table, model, task="classification", reference=None, **keys):
    with tempfile.TemporaryDirectory() as folder:
        spec = {"task": task, "data": {"target": "y"}, "models": {"model": model}, **keys}
        if reference is not None:
            reference.write_parquet(path := Path(folder, "reference.parquet"))
            spec["reference"] = {"path": str(path)}
        return modelreview.run(spec, data=pl.DataFrame(table), out=Path(folder, "out"), formats=["json"], jobs=1)


def inputs(draw, rows):
    return {
        **{f"x{at}": draw.normal(size=rows) for at in range(1, 6)},
        "age": draw.integers(20, 80, rows),
        "region": draw.choice(["north", "south", "east", "west"], rows),
        "channel": draw.choice(["branch", "web", "phone", "broker"], rows, p=[0.4, 0.4, 0.15, 0.05]),
    }


def regression(seed, noise="even noise", segment=None, rows=10_000):
    """In the segment, every miss is twice as large."""
    table = inputs(draw := np.random.default_rng([seed, 1]), rows)
    signal = table["x1"] + 0.8 * table["x2"] + 0.6 * table["x3"]
    mean = 10 * np.exp(signal / 2) if noise in ("counts", "noise in proportion to the prediction") else 10 + 2 * signal
    actual, predicted = NOISES[noise](mean, draw), mean / 10 if noise == "counts" else mean
    if segment:
        actual = np.where(SEGMENTS[segment][1](table), 2 * actual - predicted, actual)
    return reviewed({**table, "y": actual, "p": predicted}, {"prediction": "p"}, "regression")


def classification(seed, offset=0.0, segment=None, rows=10_000):
    """A calibrated probability. In the segment, labels are flipped until twice as many answers are wrong."""
    table = inputs(draw := np.random.default_rng([seed, 2]), rows)
    p = 1 / (1 + np.exp(-(offset + 2.2 * table["x1"] + 1.8 * table["x2"] + 1.2 * table["x3"])))
    actual = draw.random(rows) < p
    if segment:
        wrong = np.minimum(p, 1 - p).mean()
        actual ^= SEGMENTS[segment][1](table) & (draw.random(rows) < wrong / (1 - 2 * wrong))
    return reviewed({**table, "y": actual.astype(int), "p": p}, {"probability": "p"})


def three_classes(seed, rows=10_000):
    table = inputs(draw := np.random.default_rng([seed, 3]), rows)
    odds = np.exp(2 * np.column_stack([table["x1"], table["x2"], np.zeros(rows)]))
    p = odds / odds.sum(1, keepdims=True)
    table |= {"y": np.array(list("abc"))[draw.multinomial(1, p).argmax(1)], **dict(zip("ABC", p.T, strict=True))}
    return reviewed(table, {"probability": {"a": "A", "b": "B", "c": "C"}})


def warned_of(result):
    return next((finding.columns for finding in result.findings if finding.code == "weak-segment"), [])


def segments(trials):
    print("| A planted segment | Regression | Two classes |\n|---|---|---|")
    for name, (columns, _) in SEGMENTS.items():
        found = [
            sum(set(columns) <= set(warned_of(review(seed, segment=name))) for seed in range(trials))
            for review in (regression, classification)
        ]
        print(f"| {name} | {found[0]} of {trials} | {found[1]} of {trials} |", flush=True)
    sound = {f"regression, {noise}": lambda seed, noise=noise: regression(seed, noise) for noise in NOISES}
    sound |= {
        "two classes, calibrated": classification,
        "two classes, 2% positive": lambda seed: classification(seed, offset=-7.3),
        "three classes, calibrated": three_classes,
    }
    print("\n| A sound model | Findings |\n|---|---|")
    for name, review in sound.items():
        print(f"| {name} | {sum(bool(warned_of(review(seed))) for seed in range(trials))} of {trials} |", flush=True)


def scored_adults(path, family):
    """The rows that a model was not fitted on, with its probability."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = pl.read_csv(path, has_header=False, new_columns=ADULT, infer_schema=False).drop_nulls()
    table = table.select(pl.all().str.strip_chars()).sample(fraction=1, shuffle=True, seed=0)
    table = table.with_columns(pl.col("age", "education_num", "gain", "loss", "hours").cast(int))
    table = table.with_columns(y=(pl.col("income") == ">50K").cast(int)).drop("income", "fnlwgt", "education")
    features = table.drop("y").to_dummies(pl.selectors.string()).to_numpy()
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    model = HistGradientBoostingClassifier(max_iter=60, random_state=0) if family == "boosting" else model
    model.fit(features[:8_000], table["y"][:8_000])
    return table[8_000:].with_columns(p=model.predict_proba(features[8_000:])[:, 1])


def reference_and_batch(table, seed, shift=None):
    """The reference is a random half. The batch is the other half, or those of it who are of one kind."""
    table = table[np.random.default_rng([seed, 4]).permutation(len(table))]
    return table[::2], table[1::2].filter(SHIFTS[shift] if shift else True)


def estimate_against_truth(table, seed, shift):
    """How far the estimate and the reference's own figure are from the batch's AUC, and whether the interval has it.

    Last comes how far the luck of the batch's own outcomes moves that AUC on average, given its scores.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    reference, batch = reference_and_batch(table, seed, shift)
    model = reviewed(batch.drop("y"), {"probability": "p"}, reference=reference).model
    estimate, before = model.estimated["roc_auc"], model.reference["roc_auc"].value
    p = batch["p"].to_numpy().clip(1e-9, 1 - 1e-9)
    real, log_odds = roc_auc_score(batch["y"], p), np.log(p / (1 - p))[:, None]
    chance = LogisticRegression().fit(log_odds, batch["y"]).predict_proba(log_odds)[:, 1]
    others = np.array([roc_auc_score(own < chance, p) for own in np.random.default_rng([seed, 7]).random((20, len(p)))])
    held = estimate.low <= real <= estimate.high
    return abs(estimate.value - real), abs(before - real), held, np.abs(others - others.mean()).mean()


def interval_holds(seed, rows, offset):
    """On synthetic scores that are too sure, for a batch that has shifted."""
    from sklearn.metrics import precision_score, recall_score, roc_auc_score

    draw = np.random.default_rng([seed, 6])

    def table(mean, spread):
        x = draw.normal(mean, spread, rows)
        actual = draw.random(rows) < 1 / (1 + np.exp(-(offset + 1.5 * x)))
        return pl.DataFrame({"x": x, "p": 1 / (1 + np.exp(-2.5 * x)), "y": actual.astype(int)})

    batch = table(0.3, 0.7)
    estimated = reviewed(batch.drop("y"), {"probability": "p"}, reference=table(0, 1), threshold=0.9).model.estimated
    real = {"roc_auc": roc_auc_score(batch["y"], batch["p"])}
    real |= {
        name: f(batch["y"], batch["p"] >= 0.9) for name, f in (("recall", recall_score), ("precision", precision_score))
    }
    return [estimated[name].low <= value <= estimated[name].high for name, value in real.items()]


def coverage(trials):
    print("\n| Rows on each side | ROC AUC | Recall | Precision |\n|---|---|---|---|")
    for name, rows, offset in (("500", 500, -1), ("5,000", 5_000, -1), ("5,000, 2% positive", 5_000, -5)):
        held = np.mean([interval_holds(seed, rows, offset) for seed in range(trials)], axis=0)
        print(f"| {name} | " + " | ".join(f"{share:.0%}" for share in held) + " |", flush=True)


def decline(table, seed, cause):
    """Either the batch is older, or the outcomes of those who work long hours are drawn at random."""
    reference, batch = reference_and_batch(table, seed, "aged 50 or more" if cause == "population" else None)
    if cause == "relationship":
        luck = np.random.default_rng([seed, 5]).random(len(batch)) < batch["y"].mean()
        actual = np.where(batch["hours"] >= 50, luck, batch["y"])
        batch = batch.with_columns(y=actual)
    return reviewed(batch, {"probability": "p"}, reference=reference, diagnostics={"segments": False})


def told_causes(result):
    from modelreview.report.content.context import Context
    from modelreview.report.content.explanations.decline import why_it_fell

    sentence = why_it_fell(Context(result)) or ""
    return [
        cause for cause, words in (("population", "the mix of"), ("relationship", "no longer")) if words in sentence
    ]


def estimates(path, trials):
    print(
        "\n| Model | Batch | Estimate off by | Reference off by | Luck alone | Interval holds it |\n" + "|---" * 6 + "|"
    )
    tables = {family: scored_adults(path, family) for family in ("boosting", "logistic")}
    for family, table in tables.items():
        means = {s: np.mean([estimate_against_truth(table, t, s) for t in range(trials)], axis=0) for s in SHIFTS}
        for kind, shifts in KINDS.items():
            means[kind] = np.mean([means[shift] for shift in shifts], axis=0)
        for shift, (estimate, reference, held, luck) in means.items():
            print(f"| {family} | {shift} | {estimate:.4f} | {reference:.4f} | {luck:.4f} | {held:.0%} |", flush=True)
    print("\n| True cause | Declines | Told as that alone | With the right input first |\n|---|---|---|---|")
    for cause, column in (("population", "age"), ("relationship", "hours")):
        results = [r for seed in range(2 * trials) if (r := decline(tables["boosting"], seed, cause)).model.decline]
        right = sum(told_causes(result) == [cause] for result in results)
        named = sum(getattr(result.model.decline, cause).columns[:1] == [column] for result in results)
        print(f"| {cause} | {len(results)} of {2 * trials} | {right} | {named} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--adult", type=Path, help="UCI's adult.data, by Becker and Kohavi")
    arguments = parser.parse_args()
    segments(arguments.trials)
    coverage(arguments.trials * 3 // 2)
    if arguments.adult:
        estimates(arguments.adult, max(arguments.trials // 5, 1))
