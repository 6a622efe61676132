"""The names of a run's files."""

from modelreview.core.documents import FORMATS

RESULT = "result.json"
PREDICTIONS = "predictions.parquet"
SPEC = "spec.yaml"
MANIFEST = "manifest.json"
INDEX = "index.html"
# Beside the runs, each of these is a copy of a file of the latest run.
LATEST = {each.latest: each.file for each in FORMATS.values() if each.latest}
