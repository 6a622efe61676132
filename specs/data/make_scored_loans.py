"""Writes scored-loans.csv, a synthetic table of loans with two models' scores. No row describes a real person."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 4000
generator = np.random.default_rng(11)
region = generator.choice(["North", "South", "East", "West", "Islands"], ROWS, p=[0.27, 0.25, 0.2, 0.18, 0.1])
age = generator.triangular(19, 36, 75, ROWS).round()
risk = generator.normal(size=ROWS) - 0.012 * (age - 43)
defaulted = generator.random(ROWS) < 1 / (1 + np.exp(2.2 - 1.9 * risk))
# The vendor knows little about the Islands, which is the weak slice that the audit should find.
seen = risk + np.where(region == "Islands", 1.5, 0.35) * generator.normal(size=ROWS)
seen /= np.where(region == "Islands", 1.7, 1.12)

pl.DataFrame(
    {
        "loan_id": np.arange(ROWS) + 50_001,
        "region": region,
        "sex": generator.choice(["female", "male"], ROWS),
        "age": age.astype(int),
        "p_default": (1 / (1 + np.exp(2.08 - 1.8 * seen))).round(4).clip(0.0001, 0.9999),
        "bureau_points": (680 - 45 * (risk + 0.9 * generator.normal(size=ROWS))).round().astype(int),
        "defaulted": np.where(defaulted, "yes", "no"),
    }
).write_csv(Path(__file__).with_name("scored-loans.csv"))
