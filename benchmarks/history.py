"""Time `history` over 500 runs and `portfolio` over 200 models of 24 runs, as whole processes. Exits 1 past a limit.

python benchmarks/history.py
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import modelreview
from modelreview.store.manifest import write_manifest

RUNS, MODELS, RUNS_EACH, REPEATS = 500, 200, 24, 3
SPEC = Path(__file__).resolve().parents[1] / "specs" / "monthly-loans.yaml"


def make_history(out: Path, runs: int) -> None:
    """One real run with a full past of its own, stored again for each of the days after it."""
    first = date(2025, 1, 1)
    folder = modelreview.run(SPEC, out=out, formats=["json"], as_of=first).folder
    for day in range(1, runs):
        as_of = first + timedelta(days=day)
        if day == min(40, runs // 2):
            folder = modelreview.run(SPEC, out=out, formats=["json"], as_of=as_of).folder
            continue
        copy = shutil.copytree(folder, out / f"copy-{day:03}", ignore=shutil.ignore_patterns("manifest.json"))
        result = json.loads((copy / "result.json").read_bytes()) | {"as_of": as_of.isoformat()}
        (copy / "result.json").write_text(json.dumps(result), encoding="utf-8")
        write_manifest(copy, {})


def seconds_for(*arguments: object, listed: int = 0) -> float:
    command, times = [sys.executable, "-m", "modelreview", *map(str, arguments)], []
    for _ in range(REPEATS):
        start = time.perf_counter()
        printed = subprocess.run(command, capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - start)
    if printed.stderr or (listed and len(json.loads(printed.stdout)) != listed):
        sys.exit(f"{arguments[0]} did not list {listed} entries. {printed.stderr}")
    return statistics.median(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        out, models = Path(scratch, "one"), Path(scratch, "many")
        make_history(out, RUNS)
        make_history(models / "model-0", RUNS_EACH)
        for number in range(1, MODELS):
            shutil.copytree(models / "model-0", models / f"model-{number}")
        rows = [
            ("history", seconds_for("history", out), 1),
            ("history --json", seconds_for("history", out, "--json", listed=RUNS), 1),
            ("portfolio, HTML and PDF", seconds_for("portfolio", models), 5),
            ("portfolio --json", seconds_for("portfolio", models, "--json", listed=MODELS), 5),
        ]
    for name, seconds, limit in rows:
        print(f"{name}: {seconds:.2f} s (median of {REPEATS}; must be under {limit} s)")
    return int(any(seconds >= limit for _, seconds, limit in rows))


if __name__ == "__main__":
    sys.exit(main())
