import json

import polars as pl
from helpers import command


def test_a_fit_waits_for_a_library_that_another_thread_is_loading(synthetic, tmp_path):
    """With categorical features, scikit-learn loads pandas in mid-fit, and other fits look for it meanwhile."""
    table, matrix, _ = synthetic(200)
    pl.DataFrame(table | {"x0": matrix[:, 0].round()}).write_csv(tmp_path / "rows.csv")
    params = {"categorical_features": [0], "max_iter": 2}
    model = {"type": "hist_gradient_boosting", "params": params, "tune": {"max_depth": [1, 2, 3]}}
    spec = {"task": "classification", "data": {"path": "rows.csv", "target": "y"}, "models": {"m": model}}
    (tmp_path / "spec.yaml").write_text(json.dumps(spec))

    def candidates(jobs):
        done = command("run", "spec.yaml", "--format", "json", "--json", "--no-cache", "--jobs", jobs, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["models"]["m"]["candidates"]

    together = candidates("4")
    assert [candidate.get("error") for candidate in together] == [None] * 3
    assert together == candidates("1")
