"""Calling the command in this process, on small tables of scores that need no fitting."""

import contextlib
import io
import json
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
import polars as pl

from modelreview.cli import execute

SCORED = """\
title: Scores
task: classification
data: {path: scores.csv, target: late}
models:
  vendor: {probability: p}
"""


def call(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = execute(list(map(str, arguments)))
    out.seek(0)
    err.seek(0)
    return CompletedProcess(arguments, status, out.read(), err.read())


def write_scores(path, *, noise=0.0, seed=0, rows=400):
    """The more `noise`, the worse the probability `p` ranks the target `late`."""
    draw = np.random.default_rng(seed)
    signal = draw.normal(size=rows)
    late = np.where(draw.random(rows) < 1 / (1 + np.exp(-2 * signal)), "yes", "no")
    p = 1 / (1 + np.exp(-2 * (signal + noise * draw.normal(size=rows))))
    region = draw.choice(["North", "South"], rows)
    pl.DataFrame({"x": signal, "region": region, "p": p, "late": late}).write_csv(path)


def write_review(folder, more=""):
    write_scores(folder / "scores.csv")
    (folder / "scores.yaml").write_text(SCORED + more, encoding="utf-8")
    return folder / "scores.yaml"


def run(spec, *options):
    """One run without documents, into `out` beside the spec. Returns the call, the result and the run's folder."""
    out = Path(spec).parent / "out"
    done = call("run", spec, "--out", out, "--format", "json", "--json", "--quiet", "--jobs", 1, *options)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads(done.stdout), runs_in(out)[-1]


def runs_in(out):
    return sorted(path for path in out.iterdir() if path.is_dir() and not path.name.startswith("."))


def contents(folder):
    """Every file but the hidden ones."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path: (folder / path).read_bytes() for path in paths if not path.parts[0].startswith(".")}
