"""The names of a run's files."""

RESULT = "result.json"
PREDICTIONS = "predictions.parquet"
SPEC = "spec.yaml"
MANIFEST = "manifest.json"
INDEX = "index.html"
# Beside the runs, each of these is a copy of a file of the latest run.
LATEST = {"latest.html": "report.html", "latest.pdf": "report.pdf"}
