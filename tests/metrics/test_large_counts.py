"""Many rows take other paths than few, and must give what plain NumPy and scikit-learn give."""

import numpy as np
import pytest
from helpers import review
from sklearn import metrics as sk

from modelreview.core.arrays import gathered
from modelreview.metrics.counts import run_totals, stable_order, total_by

ROWS = 600_000  # over two stretches
SHAPES = {
    "spread": lambda x: x,
    "few values": lambda x: x.round(1),
    "one value": lambda x: 0 * x,
    "all but equal": lambda x: 1 + x * 1e-14,
    "one far out": lambda x: np.append(x[1:], 1e300),
    "too far apart": lambda x: np.append(x[2:], [-1.7e308, 1.7e308]),
    "infinite": lambda x: np.append(x[1:], np.inf),
    "tiny": lambda x: x * 1e-320,
    "single precision": lambda x: x.astype(np.float32),
    "a column": lambda x: np.column_stack([x, -x])[:, 1],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_order_is_numpys_stable_one(shape):
    values = SHAPES[shape](np.random.default_rng(0).normal(size=2**18 + 5))
    assert (stable_order(values) == np.argsort(values, kind="stable")).all()


@pytest.mark.parametrize("starts", [[0], [5, 2**18], [2**18 - 1, 2**19 + 1], [ROWS - 1], range(0, ROWS, 7), []])
def test_runs_add_up_across_stretches(starts):
    values, starts = np.random.default_rng(0).random(ROWS) < 0.3, np.array(starts, dtype=np.int32)
    assert (run_totals(values, starts) == np.add.reduceat(values, starts, dtype=int)).all()


@pytest.mark.parametrize("cells", [1, 4, 9])
def test_cells_are_counted(cells):
    cell = np.random.default_rng(0).integers(cells, size=ROWS, dtype=np.int8)
    assert (total_by(cell, cells + 1, None) == np.bincount(cell, minlength=cells + 1)).all()


def test_slices_and_a_rival_equal_scikit_learn(tmp_path):
    random = np.random.default_rng(1)
    p, region = random.beta(2, 5, ROWS).round(4), random.choice(["a", "b", "c"], ROWS, p=[0.6, 0.399, 0.001])
    table = {"y": (random.random(ROWS) < p).astype(int), "p": p, "q": (p + random.random(ROWS)) / 2, "region": region}
    models = {"own": {"probability": "p"}, "rival": {"probability": "q"}}
    spec = {"task": "classification", "data": {"target": "y"}, "models": models, "slices": ["region"]}
    result, _ = review(spec, table, out=tmp_path)
    for name, column in (("own", "p"), ("rival", "q")):
        for label, found in result["models"][name]["slices"]["region"].items():
            y, score = table["y"][region == label], table[column][region == label]
            assert found["rows"] == len(y)
            assert found["metrics"]["roc_auc"]["value"] == pytest.approx(sk.roc_auc_score(y, score), abs=1e-12)
            assert found["metrics"]["recall"]["value"] == pytest.approx(sk.recall_score(y, score >= 0.5), abs=1e-12)
    (lead,) = (each for each in result["comparisons"] if (each["metric"], each["b"]) == ("accuracy", "rival"))
    right = [np.mean((table[column] >= 0.5) == table["y"]) for column in "pq"]
    assert lead["difference"] == pytest.approx(right[0] - right[1], abs=1e-12)


@pytest.mark.parametrize("shape", [(ROWS,), (ROWS, 3)])
def test_rows_are_gathered(shape):
    random = np.random.default_rng(0)
    values, index = random.random(shape), random.integers(ROWS, size=ROWS - 9, dtype=np.int32)
    assert (gathered(values, index) == values[index]).all()
