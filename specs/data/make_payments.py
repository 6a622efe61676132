"""Writes payments.parquet, a synthetic table of card payments with two fraud scores. No row is a real payment."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 100_000
generator = np.random.default_rng(5)
online = generator.random(ROWS) < 0.4
signal = generator.normal(size=ROWS)
probability = 1 / (1 + np.exp(10.3 - 2.9 * signal - 0.7 * online))
# The rules count red flags, so many payments tie.
flags = np.digitize(0.85 * signal + 0.53 * generator.normal(size=ROWS), [1, 1.6, 2.1, 2.5, 2.9])

pl.DataFrame(
    {
        "channel": np.where(online, "online", "in store"),
        "p_fraud": probability.round(5).clip(0.00001, 0.99999),
        "red_flags": flags.astype(np.int8),
        "outcome": np.where(generator.random(ROWS) < probability, "fraud", "genuine"),
    }
).write_parquet(Path(__file__).with_name("payments.parquet"))
