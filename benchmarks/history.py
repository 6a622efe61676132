"""Time `modelreview history` over 500 runs, as a whole process. Exits 1 if it takes a second or more.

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

RUNS, REPEATS, LIMIT_SECONDS = 500, 5, 1.0
SPEC = Path(__file__).resolve().parents[1] / "specs" / "monthly-loans.yaml"


def make_history(out: Path) -> None:
    """One real run with a full past of its own, stored again for each of the days after it."""
    first = date(2025, 1, 1)
    folder = modelreview.run(SPEC, out=out, formats=["json"], as_of=first).folder
    for day in range(1, RUNS):
        as_of = first + timedelta(days=day)
        if day == 40:
            folder = modelreview.run(SPEC, out=out, formats=["json"], as_of=as_of).folder
            continue
        copy = shutil.copytree(folder, out / f"copy-{day:03}", ignore=shutil.ignore_patterns("manifest.json"))
        result = json.loads((copy / "result.json").read_bytes()) | {"as_of": as_of.isoformat()}
        (copy / "result.json").write_text(json.dumps(result), encoding="utf-8")
        write_manifest(copy, {})


def seconds_for(out: Path, *options: str) -> float:
    command, times = [sys.executable, "-m", "modelreview", "history", str(out), *options], []
    for _ in range(REPEATS):
        start = time.perf_counter()
        printed = subprocess.run(command, capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - start)
    listed = len(json.loads(printed.stdout)) if options else len(printed.stdout.splitlines()) - 1
    if listed != RUNS or printed.stderr:
        sys.exit(f"history listed {listed} runs of {RUNS}. {printed.stderr}")
    return statistics.median(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        make_history(out)
        times = {"history": seconds_for(out), "history --json": seconds_for(out, "--json")}
    for name, seconds in times.items():
        print(f"{name}, {RUNS} runs: {seconds:.2f} s (median of {REPEATS}; must be under {LIMIT_SECONDS:.0f} s)")
    return int(max(times.values()) >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
