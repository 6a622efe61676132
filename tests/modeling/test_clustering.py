import numpy as np
import pytest
from helpers import review
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import silhouette_score

from modelreview.core.errors import InputError

UNSCALED = {"preprocess": {"scale": False}}


def blobs(rows=90):
    centres = np.array([[0, 0], [9, 0], [0, 9]])
    matrix = centres[np.arange(rows) % 3] + np.random.default_rng(0).normal(size=(rows, 2))
    return {"a": matrix[:, 0], "b": matrix[:, 1]}, matrix


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_iris_gives_the_published_figures(shared_data, tmp_path, seed):
    model = {"type": "kmeans", "params": {"n_clusters": 3}, **UNSCALED}
    data = {"path": str(shared_data / "iris.csv"), "target": "species"}
    result, _ = review({"task": "clustering", "seed": seed, "data": data, "models": {"m": model}}, out=tmp_path)
    figures = [result["models"]["m"]["test"][name]["value"] for name in ("inertia", "silhouette", "adjusted_rand")]
    assert figures == pytest.approx([78.851441, 0.552819, 0.730238], abs=1e-6)


def test_tuning_finds_the_number_of_clusters_and_the_best_model_is_selected(fitted):
    models = {
        "loose": {"type": "dbscan", "tune": {"eps": [0.1, 50]}, "params": {"min_samples": 3}},
        "m": {"type": "kmeans", "tune": {"n_clusters": [2, 3, 4, 5], "n_init": [1, 2]}},
    }
    run = fitted(blobs()[0], models=models, task="clustering", data={"target": None})
    assert (run.fitted.selected, list(run.fitted.models), run.model().params["n_clusters"]) == ("m", list(models), 3)
    assert [point.clusters for point in run.model().elbow] == [2, 3, 4, 5]
    assert run.model().elbow[0].inertia > 5 * run.model().elbow[1].inertia
    assert run.model("loose").candidates[1].value is None and (run.predictions("loose").clusters.labels < 0).any()


@pytest.mark.parametrize("linkage", ["ward", "single", "average"])
def test_one_tree_cut_at_every_k_equals_separate_fits(fitted, linkage):
    table, matrix = blobs()
    model = {"type": "agglomerative", "params": {"linkage": linkage}, "tune": "auto", **UNSCALED}
    for candidate in fitted(table, model, task="clustering", data={"target": None}).model().candidates:
        labels = AgglomerativeClustering(linkage=linkage, **candidate.params).fit_predict(matrix)
        assert candidate.value == pytest.approx(silhouette_score(matrix, labels), abs=1e-9)


def test_a_quadratic_method_on_too_many_rows_is_refused_before_it_starts(planned, fitted):
    keys = {"task": "clustering", "data": {"target": None}}
    with pytest.raises(InputError, match="at most 20,000 rows, and there are 30,000"):
        planned(blobs(30_000)[0], {"type": "agglomerative"}, **keys)
    with pytest.raises(InputError, match="too many to hold in memory"):
        fitted(blobs(30_000)[0], {"type": "dbscan", "params": {"eps": 9}}, **keys)
