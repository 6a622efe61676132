"""An alert budget, no threshold at all, and charts of rare events."""

import numpy as np
import polars as pl
import pytest
from helpers import review
from hypothesis import given
from hypothesis import strategies as st
from reported import report_of, words_of
from synthetic import predictions_for, scored_spec, scored_table

from modelreview import InputError
from modelreview.modeling.tuning.budget import within_budget


@given(st.integers(0, 99), st.integers(1, 150), st.booleans())
def test_a_budget_is_spent_exactly_whatever_the_order(seed, alerts, weighted):
    p = predictions_for("binary", seed=seed, ties=True, weighted=weighted)
    outcomes = []
    for rows in (p, p.subset(np.random.default_rng(seed).permutation(len(p)))):
        flagged = within_budget(rows, alerts).predicted == p.positive
        assert flagged.sum() == min(alerts, len(p))
        assert rows.score[flagged].min() >= rows.score[~flagged].max(initial=0)
        outcomes.append(np.bincount(rows.actual[flagged], rows.weight[flagged] if weighted else None, 2))
    assert outcomes[0] == pytest.approx(outcomes[1])


@pytest.mark.parametrize("top", [0.02, 40])
def test_models_are_compared_at_equal_volume(tmp_path, top):
    table = scored_table(share=-3)
    table["points"] = -table["x"].round()
    models = {"vendor": {"probability": "p"}, "rules": {"score": "points", "higher_is": "negative"}}
    result, folder = review(scored_spec(models=models, threshold={"top": top}), table, out=tmp_path)
    vendor, rules = result["models"]["vendor"], result["models"]["rules"]
    assert all(sum(row[1] for row in model["confusion"]["counts"]) == 40 for model in result["models"].values())
    highest = np.argsort(-table["p"])[:40]
    assert vendor["test"]["precision"]["value"] == pytest.approx(table["y"][highest].mean())
    assert vendor["threshold"] == table["p"][highest].min()
    sure, tied = table["points"] < rules["threshold"], table["points"] == rules["threshold"]
    assert rules["budget"] == {"flagged": 40, "tied": tied.sum(), "tied_flagged": 40 - sure.sum()}
    by_lot = table["y"][sure].sum() + table["y"][tied].mean() * (40 - sure.sum())
    assert rules["confusion"]["counts"][1][1] == round(by_lot)
    first = vendor["charts"]["gains"][0]
    assert (first["rows"], first["captured"]) == (40, pytest.approx(vendor["test"]["recall"]["value"]))
    assert "With 40 alerts to spend" in words_of(report_of(folder))


def test_a_trained_model_spends_its_budget_on_the_test_rows(tmp_path):
    spec = scored_spec(models={"fitted": {"type": "logistic_regression"}}, threshold={"top": 20}, metric="precision")
    spec |= {"data": {"target": "y", "features": ["x", "other"]}, "diagnostics": {"importance": False}}
    result, folder = review(spec, scored_table(), out=tmp_path)
    model, rows = result["models"]["fitted"], pl.read_parquet(folder / "predictions.parquet")
    scores = rows.filter(model="fitted", part="test")["score"]
    assert model["budget"]["flagged"] == (scores >= model["threshold"]).sum() == 20
    assert model["cv"]["recall"]["pooled"] == pytest.approx(model["test"]["recall"]["value"], abs=0.03)


def test_no_threshold_gives_no_figure_of_labels(tmp_path):
    result, _ = review(scored_spec(threshold="none"), scored_table(), out=tmp_path)
    assert not {"recall", "accuracy"} & set(result["metrics"])
    assert all(model["confusion"] is None and model["threshold"] is None for model in result["models"].values())


def test_rare_events_lead_with_ranking_and_fill_their_charts(tmp_path):
    table = scored_table(40_000, share=-7.4)
    result, folder = review(scored_spec(), table, out=tmp_path)
    charts = result["models"]["vendor"]["charts"]
    assert table["y"].mean() < 0.003
    assert all(each["observed"]["value"] > 0 for each in charts["calibration"]["bins"])
    first = charts["gains"][0]
    highest = np.argsort(-table["p"])[: round(first["share"] * 40_000)]
    assert (first["share"], first["rate"]) == (
        pytest.approx(0.0015, abs=6e-4),
        pytest.approx(table["y"][highest].mean()),
    )
    summary = words_of(report_of(folder))
    assert "in the right order" in summary
    assert "It expected a rate of" in summary
    assert not {"specificity", "recall"} & {headline.metric for headline in report_of(folder).front.headlines}


def test_a_budget_is_refused_where_it_would_count_rows_for_records(tmp_path):
    table = scored_table(100) | {"n": np.full(100, 1_000_000)}
    with pytest.raises(InputError, match="may end inside a row"):
        review(scored_spec(data={"target": "y", "count": "n"}, threshold={"top": 0.01}), table, out=tmp_path)


def test_two_models_that_catch_equally_many_do_not_beat_each_other(tmp_path):
    rank = np.arange(1000.0)
    table = {"y": np.isin(rank, [*range(5), *range(995, 1000), 500]).astype(int), "up": rank, "down": -rank}
    models, gates = {"up": {"score": "up"}, "down": {"score": "down"}}, [{"metric": "recall", "beats": "down"}]
    result = review(scored_spec(models=models, threshold={"top": 20}, gates=gates), table, out=tmp_path)[0]
    assert (result["gates"][0]["status"], result["gates"][0]["observed"]) == ("fail", 0)


def test_tied_places_are_shared_among_the_slices_whatever_the_order(tmp_path):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"y": random.integers(2, size=4000), "p": random.choice([0.2, 0.8], 4000)})
    table = table.with_columns(g=random.choice(["a", "b", "c"], 4000), h=random.choice(["u", "v"], 4000))
    spec = scored_spec(threshold={"top": 300}, slices=["g", "h"])
    found = []
    for rows in (table, table.sort("h", "g"), table.reverse()):
        (model,) = (m for name, m in review(spec, rows, out=tmp_path)[0]["models"].items() if name != "baseline")
        found.append(
            {label: s["metrics"]["recall"]["value"] for by in "gh" for label, s in model["slices"][by].items()}
        )
    assert found[0] == found[1] == found[2]
    for label in "abc":
        events = table.filter(g=label, y=1)
        by_lot = (events["p"] == 0.8).sum() * 300 / (table["p"] == 0.8).sum()
        assert found[0][label] * len(events) == pytest.approx(by_lot, abs=1)


def test_a_row_of_weight_0_takes_a_place_and_is_counted(tmp_path):
    table = scored_table() | {"w": np.resize([0.0, 1, 2], len(scored_table()["y"]))}
    spec = scored_spec(threshold={"top": 100})
    result, _ = review(spec | {"data": spec["data"] | {"weight": "w"}}, table, out=tmp_path)
    model = result["models"][result["selected"]]
    assert model["budget"]["flagged"] == model["charts"]["gains"][0]["rows"] == 100
