"""Writes admissions.csv, a synthetic table of hospital stays. No row describes a real person."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 1800
generator = np.random.default_rng(2)
age = generator.normal(64, 14, ROWS).clip(18, 97).round()
diabetes = generator.random(ROWS) < 0.12 + 0.003 * (age - 18)
creatinine = generator.lognormal(4.4 + 0.004 * (age - 64) + 0.12 * diabetes, 0.3)
pressure = generator.normal(132, 19, ROWS)
earlier = generator.poisson(0.7 + 0.5 * diabetes)
log_odds = -2.7 + 0.035 * (age - 64) + 0.5 * diabetes + 0.018 * (creatinine - 87) - 0.015 * (pressure - 132)
readmitted = generator.random(ROWS) < 1 / (1 + np.exp(-log_odds - 0.6 * earlier))

pl.DataFrame(
    {
        "age": age.astype(int),
        "sex": generator.choice(["female", "male"], ROWS),
        "diabetes": np.where(diabetes, "yes", "no"),
        "creatinine": pl.Series(np.where(generator.random(ROWS) < 0.04, np.nan, creatinine.round()), nan_to_null=True),
        "systolic_pressure": pressure.round().astype(int),
        "earlier_stays": earlier,
        "readmitted": np.where(readmitted, "yes", "no"),
    }
).write_csv(Path(__file__).with_name("admissions.csv"))
