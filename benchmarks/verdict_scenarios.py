"""Synthetic reviews whose right light is known. A scenario takes a generator and yields its reviews, in order."""

from datetime import date, timedelta

import numpy as np
import polars as pl

BAD, SOUND = {}, {}
AUC = {"metric": "roc_auc", "min": 0.7}
DRIFT = {"drift": "psi", "max": 0.2}
BASELINE = {"metric": "roc_auc", "beats": "baseline"}


def scenario(kind, name):
    def keep(function):
        kind[name] = function
        return function

    return keep


def logistic(x):
    return 1 / (1 + np.exp(-x))


def scores(random, rows=2000, *, signal=2.0, offset=0.0, noise=0.0):
    """With no noise, `p` is the true probability; a signal of 2 gives an AUC of 0.87."""
    x = random.normal(size=rows)
    return pl.DataFrame(
        {
            "x": x,
            "income": random.lognormal(10, 0.5, rows),
            "region": random.choice(list("ABCDE"), rows),
            "p": logistic(signal * (x + noise * random.normal(size=rows)) / (1 + noise**2) + offset),
            "y": (random.random(rows) < logistic(signal * x + offset)).astype(int),
        }
    )


def amounts(random, rows=1500, skewed=False):
    x = random.normal(size=rows)
    error = random.exponential(size=rows) - 1 if skewed else random.normal(size=rows)
    region = random.choice(list("ABC"), rows)
    return pl.DataFrame({"x": x, "region": region, "p": 10 + 2 * x, "y": 10 + 2 * x + error})


def features(random, rows=800, signal=1.0, offset=0.0):
    x = random.normal(size=(rows, 5))
    y = random.random(rows) < logistic(signal * (x[:, 0] + x[:, 1] - x[:, 2]) + offset)
    return pl.DataFrame(x, schema=list("abcde")).with_columns(y=y.astype(int))


def review(table, *gates, model=None, task="classification", data=None, **keys):
    model = model or ({"probability": "p"} if task == "classification" else {"prediction": "p"})
    spec = {"task": task, "data": {"target": "y", **(data or {})}, "models": {"m": model}, "gates": list(gates)}
    return spec | keys, table


def trained(table, *gates, type="logistic_regression", params=None, **keys):
    quick = {"cv": {"folds": 3}, "diagnostics": {"importance": False, "effects": False}}
    return review(table, *gates, model={"type": type, "params": params or {}}, **quick | keys)


def without_labels(table, kept):
    return table.with_columns(y=pl.when(pl.Series(kept)).then("y"))


def one(kind, name, make):
    kind[name] = lambda random: [make(random)]


# Figures that miss their limit, on thin evidence.
for rows in (12, 40, 200):
    one(
        BAD,
        f"AUC 0.68 against a limit of 0.70, on {rows} rows",
        lambda r, n=rows: review(scores(r, n, signal=0.7), AUC, data={"classes": ["0", "1"]}),
    )
one(
    BAD,
    "AUC 0.78 against 0.80, with about 8 events",
    lambda r: review(
        scores(r, 800, signal=1.1, offset=-5.2), AUC | {"min": 0.8}, data={"classes": ["0", "1"]}, threshold="none"
    ),
)
one(
    BAD,
    "AUC 0.68 against 0.70, allowing for chance",
    lambda r: review(scores(r, 500, signal=0.7), AUC | {"beyond_chance": True}),
)
one(BAD, "F1 of 0.78 against 0.80, on 20 rows", lambda r: review(scores(r, 20), {"metric": "f1", "min": 0.8}))
one(
    BAD,
    "Recall of 0.78 against 0.80 in each of five slices",
    lambda r: review(scores(r, 400), {"metric": "recall", "min": 0.8, "each": "region"}),
)
one(
    BAD,
    "RMSE 1 against 0.98, with skewed errors on 60 rows",
    lambda r: review(amounts(r, 60, skewed=True), {"metric": "rmse", "max": 0.98}, task="regression"),
)
one(BAD, "AUC between `min` and `warn`", lambda r: review(scores(r), AUC | {"warn": 0.9}))


@scenario(BAD, "Bias of 0.3 against 0.25, with a shock in each of six months")
def _(random):
    month = random.integers(0, 6, 1500)
    table = amounts(random).with_columns(day=np.datetime64("2024-01-15") + month * 30)
    table = table.with_columns(p=pl.col("p") + 0.3 + random.normal(0, 0.25, 6)[month])
    yield review(table, {"metric": "bias", "max": 0.25}, task="regression", data={"time": "day"})


@scenario(BAD, "Accuracy of 0.78 against 0.80, with 30 people of 40 rows each")
def _(random):
    table = scores(random, 30).with_row_index("person")
    yield review(pl.concat([table] * 40), {"metric": "accuracy", "min": 0.8}, data={"group": "person"})


@scenario(BAD, "Accuracy of 0.78 against 0.80, with a few rows that hold most of the weight")
def _(random):
    table = scores(random, 1000).with_columns(w=random.lognormal(0, 2.5, 1000))
    yield review(table, {"metric": "accuracy", "min": 0.8}, data={"weight": "w"})


# Models that are no use.
for metric in ("roc_auc", "f1", "recall", "accuracy", "average_precision"):
    one(
        BAD,
        f"Random scores against the baseline, in {metric}",
        lambda r, m=metric: review(
            scores(r, offset=-1).with_columns(p=r.random(2000)), BASELINE | {"metric": m}, metric=m
        ),
    )


@scenario(BAD, "Random labels of three classes against the baseline")
def _(random):
    table = pl.DataFrame({name: random.choice(list("abc"), 900) for name in "py"})
    yield review(table, BASELINE | {"metric": "f1_macro"}, model={"prediction": "p"})


@scenario(BAD, "The median for every row, against the baseline in MAE")
def _(random):
    table = pl.DataFrame({"y": random.exponential(size=1500), "p": np.log(2)})
    yield review(table, {"metric": "mae", "beats": "baseline"}, task="regression", metric="mae")


@scenario(BAD, "Predictions of the wrong sign, and only a drift gate")
def _(random):
    before, now = (amounts(random).with_columns(p=20 - pl.col("p")) for _ in range(2))
    yield review(now, DRIFT, task="regression", reference=before)


one(
    BAD,
    "Random scores, and only a drift gate",
    lambda r: review(scores(r, signal=0.01), DRIFT, reference=scores(r, signal=0.01)),
)
one(
    BAD,
    "No row is flagged, and accuracy is gated",
    lambda r: review(scores(r, signal=0.5, offset=-3), {"metric": "accuracy", "min": 0.9}),
)


# Rivals.
@scenario(BAD, "An equal rival that must be beaten, at 20 events")
def _(random):
    table = scores(random, 1000, signal=1.5, offset=-4.9)
    table = table.with_columns(**{name: pl.col("x") + random.normal(size=1000) for name in ("own", "other")})
    models = {"m": {"score": "own"}, "rival": {"score": "other"}}
    yield review(table, BASELINE | {"beats": "rival"}, models=models)


@scenario(BAD, "A loss of 0.02 in AUC against a margin of 0.01")
def _(random):
    table = scores(random, 500).with_columns(own=pl.col("x") + 0.35 * random.normal(size=500))
    models = {"m": {"score": "own"}, "main": {"score": "x"}}
    yield review(table, {"metric": "roc_auc", "not_worse_than": "main", "margin": 0.01}, models=models)


# Slices.
@scenario(BAD, "Most rows in branches of under 10, where the model is useless")
def _(random):
    small = np.arange(2000) >= 300
    table = scores(random).with_columns(branch=np.where(small, np.arange(2000) // 5, 0).astype(str))
    table = table.with_columns(p=pl.when(pl.Series(small)).then(pl.col("p") / 2).otherwise("p"))
    yield review(table, {"metric": "recall", "min": 0.5, "each": "branch"}, data={"categorical": ["branch"]})


@scenario(BAD, "A gap in recall of 0.13 against 0.10, allowing for chance")
def _(random):
    table = scores(random, 1000).with_columns(
        p=pl.when(region="A").then(logistic(2 * pl.col("x") - 0.65)).otherwise("p")
    )
    yield review(table, {"metric": "recall", "max_gap": 0.1, "between": "region", "beyond_chance": True})


@scenario(BAD, "A slice without positives under a gate on recall")
def _(random):
    table = scores(random).filter((pl.col("region") != "A") | (pl.col("y") == 0))
    yield review(table, {"metric": "recall", "min": 0.5, "each": "region"})


@scenario(BAD, "An impact ratio of 0.77 against 0.80")
def _(random):
    table = scores(random, 1000).with_columns(
        p=pl.when(region="A").then(logistic(2 * pl.col("x") + 0.6)).otherwise("p")
    )
    fairness = {"columns": ["region"], "favourable": "negative"}
    yield review(table, {"metric": "impact_ratio", "min": 0.8, "each": "region"}, fairness=fairness)


# Calibration.
@scenario(BAD, "A quarter more events than expected, and only AUC is gated")
def _(random):
    yield review(scores(random, 6000, offset=-3).with_columns(p=pl.col("p") * 0.8), AUC)


@scenario(BAD, "Twice the events expected, on too few rows for the back-test to tell")
def _(random):
    table = scores(random, 200, signal=1, offset=-4).with_columns(p=pl.col("p") / 2)
    yield review(table, {"backtest": "jeffreys", "min": 0.01}, threshold="none", data={"classes": ["0", "1"]})


# Labels.
one(
    BAD,
    "2 of 2,000 labels have come",
    lambda r: review(
        without_labels(scores(r), np.arange(2000) < 2), {"metric": "accuracy", "min": 0.1}, data={"classes": ["0", "1"]}
    ),
)


@scenario(BAD, "Labels have come mostly for the flagged rows")
def _(random):
    table = scores(random, 6000, offset=-2)
    kept = random.random(6000) < np.where(table["p"].to_numpy() >= 0.5, 0.6, 0.02)
    yield review(without_labels(table, kept), {"metric": "recall", "min": 0.7, "confident": True})


@scenario(BAD, "Every row is too young to have an outcome")
def _(random):
    table = scores(random).with_columns(day=date(2024, 12, 1), y=0)
    data = {"time": "day", "outcome_days": 365, "classes": ["0", "1"]}
    yield review(table, {"metric": "accuracy", "min": 0.3}, DRIFT, data=data, reference=scores(random))


# Leaks.
def oversampled(random, noise):
    table = features(random, 600, signal=0, offset=-2)
    copies = pl.concat([table.filter(y=1)] * 6)
    jitter = [pl.col(name) + noise * random.normal(size=len(copies)) for name in "abcde"]
    return trained(pl.concat([table, copies.with_columns(jitter)]), AUC, type="knn")


one(BAD, "Noise, oversampled before the split", lambda r: oversampled(r, 0))
one(BAD, "The same with jitter", lambda r: oversampled(r, 0.02))


@scenario(BAD, "The target, with 2% flipped, among the inputs")
def _(random):
    table = features(random, 1500)
    yield trained(table.with_columns(status=(pl.col("y") + (random.random(1500) < 0.02)) % 2), AUC)


@scenario(BAD, "Two columns that add up to the target")
def _(random):
    table = features(random).with_columns(y=pl.col("a") + pl.col("b"))
    yield trained(table, {"metric": "r2", "min": 0.5}, type="linear_regression", task="regression")


@scenario(BAD, "Patients on both sides of the split, under an unknown name")
def _(random):
    patient = random.integers(0, 40, 1200)
    table = features(random, 1200).with_columns(
        pt=patient, y=random.normal(size=40)[patient] + 0.2 * random.normal(size=1200)
    )
    yield trained(table, {"metric": "r2", "min": 0.5}, type="decision_tree", task="regression")


@scenario(BAD, "Supplied test rows that are a copy of the training rows")
def _(random):
    table = scores(random, 1000)
    both = pl.concat([table.with_columns(part=pl.lit(name)) for name in ("train", "test")])
    yield review(both, AUC, split={"column": "part"})


# Drift.
def drifted(random, change, before=lambda table: table, **keys):
    def table():
        return scores(random).with_columns(fees=np.where(random.random(2000) < 0.06, random.lognormal(size=2000), 0))

    return review(change(table()), DRIFT, reference=before(table()), **keys)


one(
    BAD,
    "A reference that lacks a feature",
    lambda r: drifted(r, lambda t: t, lambda t: t.drop("income"), data={"features": ["x", "income"]}),
)
one(BAD, "A reference that lacks the score", lambda r: drifted(r, lambda t: t, lambda t: t.drop("p")))
one(BAD, "A column of mostly zeros, times 100", lambda r: drifted(r, lambda t: t.with_columns(pl.col("fees") * 100)))
one(
    BAD,
    "8% of incomes, times 1,000",
    lambda r: drifted(r, lambda t: t.with_columns(pl.col("income") * np.where(r.random(2000) < 0.08, 1000, 1))),
)
one(
    BAD,
    "A PSI of 0.25 against 0.20, on 60 rows",
    lambda r: review(scores(r, 60).with_columns(pl.col("income") * 1.29), DRIFT, reference=scores(r)),
)


# History.
DECLINE = {"metric": "roc_auc", "max_decline": 0.03}


@scenario(BAD, "AUC decays by 0.02 in each of four reviews")
def _(random):
    yield from (review(scores(random, signal=signal), DECLINE) for signal in (2.0, 1.75, 1.55, 1.4))


@scenario(BAD, "A fall, passed once under a looser limit")
def _(random):
    gate = DECLINE | {"since": "last_pass"}
    yield review(scores(random, 4000), gate)
    yield review(scores(random, 4000, signal=1), gate | {"max_decline": 0.5})
    yield review(scores(random, 4000, signal=1), gate)


@scenario(BAD, "Last month's file under a new date")
def _(random):
    yield from [review(scores(random), AUC)] * 2


one(BAD, "A decline gate with no earlier run", lambda r: review(scores(r), AUC, DECLINE))
one(
    BAD,
    "A fall of 0.04 from a reference of 150 rows",
    lambda r: review(scores(r, signal=1.55), DECLINE | {"since": "reference"}, reference=scores(r, 150)),
)

# Sound reviews.
one(SOUND, "True probabilities", lambda r: review(scores(r), AUC, BASELINE))
one(SOUND, "The same on 150 rows", lambda r: review(scores(r, 150), AUC))
one(
    SOUND,
    "The same with 3% events and no threshold",
    lambda r: review(scores(r, 5000, offset=-5), AUC, threshold="none"),
)
one(
    SOUND,
    "Five equal slices, allowing for chance",
    lambda r: review(scores(r), {"metric": "recall", "max_gap": 0.1, "between": "region", "beyond_chance": True}),
)
one(SOUND, "A limit in each slice", lambda r: review(scores(r), AUC | {"each": "region"}))
one(
    SOUND,
    "A back-test in five bands",
    lambda r: review(scores(r, 4000, offset=-2), {"backtest": "jeffreys", "min": 0.001}, grades=5),
)
one(SOUND, "A steady population", lambda r: review(scores(r), DRIFT, AUC, reference=scores(r)))
one(
    SOUND,
    "A tenth of the labels missing at random",
    lambda r: review(without_labels(scores(r), r.random(2000) < 0.9), AUC),
)
one(
    SOUND,
    "A right regression with skewed errors",
    lambda r: review(amounts(r, skewed=True), {"metric": "r2", "min": 0.7}, task="regression", slices=["region"]),
)
one(SOUND, "A trained logistic regression", lambda r: trained(features(r, 1500), AUC))
one(SOUND, "Nearest neighbours on easy classes", lambda r: trained(features(r, signal=6), AUC, type="knn"))


@scenario(SOUND, "Coarse inputs, on which people match by chance")
def _(random):
    table = features(random, 3000).with_columns(pl.col(list("abcde")).round())
    yield trained(table, AUC, type="decision_tree", params={"min_samples_leaf": 20})


@scenario(SOUND, "A split by time, with the month among the inputs")
def _(random):
    days = [date(2024, 1, 1) + timedelta(days=int(day)) for day in random.integers(0, 360, 2000)]
    table = features(random, 2000).with_columns(day=pl.Series(days)).with_columns(month=pl.col("day").dt.month())
    yield trained(table, AUC, data={"time": "day"})


@scenario(SOUND, "A steady model over four reviews, allowing for chance")
def _(random):
    yield from (review(scores(random, 4000), DECLINE | {"beyond_chance": True}) for _ in range(4))
