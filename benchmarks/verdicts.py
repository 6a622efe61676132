"""How often a bad review is green, and how often a sound one has a critical finding.

python benchmarks/verdicts.py [--trials 100] [--only WORD]
"""

import argparse
import sys
import tempfile
import zlib
from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from verdict_scenarios import BAD, SOUND

import modelreview

MOST_GREEN, MOST_CRITICAL = 0.05, 0.01


def last_review(name, trial):
    random = np.random.default_rng([zlib.crc32(name.encode()), trial])
    with tempfile.TemporaryDirectory() as folder:
        for month, (spec, table) in enumerate((BAD | SOUND)[name](random), start=1):
            if "reference" in spec:
                spec["reference"].write_parquet(path := Path(folder, "reference.parquet"))
                spec = spec | {"reference": {"path": str(path)}}
            options = {"formats": ["json"], "jobs": 1, "cache": False, "as_of": date(2025, month, 28)}
            result = modelreview.run(spec | {"seed": trial}, data=table, out=Path(folder, "runs"), **options)
    return result


def tally(name, trials):
    counts = Counter()
    for trial in range(trials):
        result = last_review(name, trial)
        counts[result.light] += 1
        counts["critical"] += any(finding.severity == "critical" for finding in result.findings)
        counts.update({f"`{finding.code}`" for finding in result.findings if finding.severity != "info"})
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--only", default="", help="the scenarios whose name has this")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--findings", action="store_true", help="also count each finding")
    options = parser.parse_args()
    missed = []
    for heading, scenarios, counted, most in (
        ("Bad", BAD, "green", MOST_GREEN),
        ("Sound", SOUND, "critical", MOST_CRITICAL),
    ):
        names = [name for name in scenarios if options.only in name]
        columns = ["green", "amber", "red", *["critical"] * (scenarios is SOUND)]
        print(f"\n| {heading} review | {' | '.join(map(str.capitalize, columns))} |\n|---|{'---:|' * len(columns)}")
        tallies = Parallel(options.jobs, return_as="generator")(delayed(tally)(name, options.trials) for name in names)
        for name, counts in zip(names, tallies, strict=True):
            shares = " | ".join(f"{counts[column] / options.trials:.0%}" for column in columns)
            findings = [f"{code} {count}" for code, count in counts.items() if options.findings and "`" in code]
            print(f"| {name} | {shares} |", *findings, flush=True)
            missed += [name] * (counts[counted] > most * options.trials)
    sys.exit(f"Past the limit: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
