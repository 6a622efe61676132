"""Seeded, synthetic tables for the benchmarks."""

import numpy as np
import polars as pl

REGIONS = ["north", "south", "east", "west", "central"]


def pick(generator, names, rows):
    return pl.Series(names).gather(generator.integers(len(names), size=rows))


def predictions(rows, seed=0):
    generator = np.random.default_rng(seed)
    p = 1 / (1 + np.exp(-generator.normal(-1.5, 1.5, rows)))
    return pl.DataFrame(
        {"y": (generator.random(rows) < p).astype(np.int8), "p": p, "region": pick(generator, REGIONS, rows)}
    )


def regression_predictions(rows):
    generator = np.random.default_rng(0)
    p = generator.lognormal(5, 0.5, rows)
    return pl.DataFrame({"y": p * generator.lognormal(0, 0.2, rows), "p": p, "region": pick(generator, REGIONS, rows)})


def class_predictions(rows, classes):
    generator = np.random.default_rng(0)
    y = generator.integers(classes, size=rows)
    odds = np.exp(generator.normal(size=(rows, classes)) + 3 * (y[:, None] == np.arange(classes)))
    chances = {f"p{label}": column for label, column in enumerate((odds / odds.sum(1, keepdims=True)).T)}
    return pl.DataFrame({"y": y, **chances, "region": pick(generator, REGIONS, rows)})


def mixed(rows, numbers=8, categories=6, seed=0):
    """Numbers with gaps, categories of 3 or more values, and two classes that follow both, not in a straight line."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, numbers))
    codes = generator.integers(3 + np.arange(categories), size=(rows, categories))
    log_odds = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + (codes[:, :2] == 0).sum(1) - 1.8
    x[:, :3][generator.random((rows, 3)) < 0.03] = np.nan
    columns = {f"x{index}": column.round(4) for index, column in enumerate(x.T)}
    columns |= {
        f"c{index}": pl.Series([f"v{n}" for n in range(3 + index)]).gather(code) for index, code in enumerate(codes.T)
    }
    y = generator.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame(columns | {"y": y.astype(np.int8)}, nan_to_null=True)


def many_classes(rows, classes):
    """The columns of `mixed`, and classes that are the nearest of some centres among its numbers, with noise."""
    generator, table = np.random.default_rng(0), mixed(rows)
    x = table.select(pl.col(pl.Float64).fill_null(0)).to_numpy()
    centres = generator.normal(size=(x.shape[1], classes))
    odds = 3 * x @ (centres / np.linalg.norm(centres, axis=0)) + generator.gumbel(size=(rows, classes))
    return table.with_columns(y=pl.Series([f"class {number}" for number in range(classes)]).gather(odds.argmax(1)))


def messages(rows):
    """Texts of twelve made-up words, some of which lean towards one class."""
    generator = np.random.default_rng(0)
    words = generator.zipf(1.2, size=(rows, 12)) % 20_000
    y = generator.random(rows) < 1 / (1 + np.exp(2 - 1.5 * (words % 7 == 3).sum(1)))
    return pl.DataFrame({"message": [" ".join(f"w{word}" for word in row) for row in words], "y": y.astype(np.int8)})
