"""Store two small runs on synthetic scores, for test_stored_runs.py.

PYTHONPATH=tests python tests/store/store_runs.py tests/store/format-1
"""

import shutil
import sys
import tempfile
from pathlib import Path

from commands import run, write_review, write_scores

MORE = """\
  fitted: {type: logistic_regression, tune: {C: [0.01, 1, 100]}}
select: vendor
split: {test: 0.5}
cv: {folds: 2}
slices: [region]
gates:
  - {metric: roc_auc, min: 0.7}
  - {metric: roc_auc, max_decline: 0.05}
  - {metric: roc_auc, beats: baseline}
  - {metric: recall, min: 0.5, each: region}
  - {drift: psi, max: 0.25}
"""


def store_runs(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        spec = write_review(Path(scratch), MORE)
        for as_of, noise in (("2025-01-31", 0), ("2025-02-28", 2)):
            write_scores(spec.with_name("scores.csv"), noise=noise)
            *_, folder = run(spec, "--as-of", as_of, "--set", "title=Stored review")
            shutil.copytree(folder, target / folder.name)
    (target / ".gitattributes").write_text("* -text\n")  # a changed line end is a changed file


if __name__ == "__main__":
    store_runs(Path(sys.argv[1]))
