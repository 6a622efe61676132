"""Seeded, synthetic predictions and tables."""

import numpy as np

from modelreview.core.predictions import Predictions


def predictions_for(task, rows=120, seed=0, *, weighted=False, ties=False):
    generator = np.random.default_rng(seed)
    weight = generator.uniform(0.2, 3, rows) if weighted else None
    if task == "regression":
        actual = generator.normal(20, 4, rows)
        predicted = actual + generator.normal(0.3, 2, rows)
        return Predictions(task, np.arange(rows), actual, predicted.round() if ties else predicted, weight=weight)
    classes = ("a", "b") if task == "binary" else ("a", "b", "c", "d")
    actual = generator.permutation(np.arange(rows) % len(classes))
    logits = 1.2 * np.eye(len(classes))[actual] + generator.normal(size=(rows, len(classes)))
    odds = np.exp(logits.round() if ties else logits)
    score = odds / odds.sum(1, keepdims=True)
    if task == "binary":
        positive = seed % 2
        return Predictions(
            task, np.arange(rows), actual, None, score[:, positive], True, classes, positive, weight
        ).at_threshold(0.5)
    return Predictions(task, np.arange(rows), actual, score.argmax(1), score, True, classes, None, weight)


def scored_table(rows=2000, seed=0, share=-1.0):
    """A calibrated probability `p`, the outcome `y`, the input `x` behind both, and a `region` that tells nothing."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=rows)
    p = 1 / (1 + np.exp(-(1.6 * x + share)))
    return {
        "x": x,
        "other": generator.normal(size=rows),
        "region": generator.choice(["north", "south", "east", "west"], rows),
        "p": p,
        "y": (generator.random(rows) < p).astype(int),
    }


def scored_spec(**keys):
    return {"task": "classification", "data": {"target": "y"}, "models": {"vendor": {"probability": "p"}}, **keys}
