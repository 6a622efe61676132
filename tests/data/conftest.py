from datetime import date

import numpy as np
import polars as pl
import pytest

from modelreview import InputError
from modelreview.data import load_dataset
from modelreview.spec.loader import load_spec


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or columns to a file, and return its path."""

    def write(content, name="table.csv"):
        if isinstance(content, dict):
            content = pl.DataFrame(content, strict=False).write_csv()
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


@pytest.fixture
def load():
    """The Dataset and its summary. `source` is a path or a frame, and other keywords are keys of `data`."""

    def read(source, task="classification", spec=None, as_of=date(2025, 6, 30), **data):
        frame = pl.DataFrame(source, strict=False) if isinstance(source, dict) else source
        frame, place = (None, {"path": source}) if isinstance(source, str) else (frame, {})
        model = "kmeans" if task == "clustering" else "knn"
        tree = {"task": task, "data": {"target": "y", **place, **data}, "models": {"m": {"type": model}}}
        return load_dataset(load_spec(tree | (spec or {}), data=frame).spec, frame, as_of=as_of)

    return read


@pytest.fixture
def refusal(load):
    """The message with which `load` refuses."""

    def refused(*arguments, **options):
        with pytest.raises(InputError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return refused


@pytest.fixture
def column(load, save):
    """A CSV column of these cells, as it is read."""

    def read(cells, separator=",", **data):
        table = pl.DataFrame({"x": cells, "y": np.arange(len(cells)) % 2})
        return load(save(table.write_csv(separator=separator)), features=["x"], **data)[0].table["x"]

    return read
