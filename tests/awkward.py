"""Synthetic rows whose categories our own cleaning would change, and each of which bears on the target."""

import numpy as np
import pandas as pd

LEVELS = {
    "word": [" a", "a", "A", "?", "N/A"],
    "code": ["01", "1", "02", "12"],
    "month": ["2024-01", "2024-02", "2024-03"],
    "zone": [12, 7, 3],
    "digits": ["12", "7"],
}
CATEGORIES = list(LEVELS)


def awkward(rows=300, seed=0, gaps=True):
    """The inputs, a number that they explain, and two classes."""
    random = np.random.default_rng(seed)
    picked = {name: random.integers(len(levels), size=rows) for name, levels in LEVELS.items()}
    inputs = pd.DataFrame({name: np.array(LEVELS[name], dtype=object)[at] for name, at in picked.items()})
    inputs = inputs.astype({"zone": int}).assign(amount=random.normal(size=rows).round(3))
    number = sum((at % 2) * 2.0 for at in picked.values()) + inputs.amount.to_numpy() + random.normal(size=rows)
    inputs.loc[::11, "amount"] = np.nan
    if gaps:
        inputs.loc[::13, "word"] = np.nan
    return inputs, number, np.where(number > np.median(number), "yes", "no")


def encoded(estimator, columns=CATEGORIES):
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((encoder, columns), (SimpleImputer(), ["amount"])), estimator)
