"""Writes scorecard.csv, a synthetic table of graded loans in two samples. No row describes a real person."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 9000
GRADES = np.array(["AA", "A", "BBB", "BB", "B", "CCC", "CC"])
generator = np.random.default_rng(7)
later = np.arange(ROWS) >= 4000
day = np.where(later, 731, 0) + generator.integers(0, np.where(later, 365, 540))
sex = generator.choice(["female", "male"], ROWS)
band = generator.choice(["18-29", "30-59", "60+"], ROWS, p=[0.25, 0.55, 0.2])
log_odds = -3.6 + 1.15 * generator.normal(size=ROWS) + 0.3 * (band == "18-29")
probability = 1 / (1 + np.exp(-log_odds))
grade = np.digitize(probability, [0.006, 0.012, 0.025, 0.05, 0.1, 0.2])
# Out of time, one grade defaults more often than it should, which the back-test is there to find.
truth = 1 / (1 + np.exp(-log_odds - 0.55 * (later & (grade == 4))))

pl.DataFrame(
    {
        "sample": np.where(later, "OOT", "DEV"),
        "opened": np.datetime64("2022-01-01") + day,
        "channel": generator.choice(["branch", "broker", "online"], ROWS, p=[0.3, 0.25, 0.45]),
        "sex": np.where(generator.random(ROWS) < 0.02, None, sex).tolist(),
        "age_band": band,
        "rating": GRADES[grade],
        "pd": probability.round(4),
        "defaulted": np.where(generator.random(ROWS) < truth, "yes", "no"),
    }
).write_csv(Path(__file__).with_name("scorecard.csv"))
