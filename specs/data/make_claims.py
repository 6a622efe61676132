"""Writes claims.csv, a synthetic table of motor policies with two tariffs. No row describes a real person."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 14_000
generator = np.random.default_rng(3)
area = generator.choice(["city", "town", "rural"], ROWS, p=[0.35, 0.4, 0.25])
age = generator.triangular(18, 42, 85, ROWS).round()
exposure = np.where(generator.random(ROWS) < 0.6, 1, generator.uniform(0.2, 1, ROWS)).round(2)
# The current tariff knows the area and the driver's age. The proposed one also knows the mileage.
known = 0.13 * np.where(area == "city", 1.4, 0.85) * (1 + 1.3 * np.exp(-(age - 18) / 8))
mileage = generator.lognormal(-0.18, 0.6, ROWS)
claims = generator.poisson(known * mileage * exposure)
cost = generator.gamma(2 * claims, 900)

pl.DataFrame(
    {
        "area": area,
        "driver_age": age.astype(int),
        "exposure": exposure,
        "current": (1800 * known).round().astype(int),
        "proposed": (1800 * known * mileage).round().astype(int),
        "claim_cost": (cost / exposure).round().astype(int),
    }
).write_csv(Path(__file__).with_name("claims.csv"))
