"""Each group's favourable rate and impact ratio, and the gate on it."""

import numpy as np
import pytest
from helpers import review
from reported import report_of
from synthetic import scored_spec, scored_table

from modelreview import InputError

FAIRNESS = {"columns": ["sex"], "favourable": "negative"}
GATE = {"metric": "impact_ratio", "min": 0.8, "each": "sex"}


def applicants(**groups):
    """From each group's rows, and how many of them are approved."""
    approved = np.concatenate([np.arange(rows) < count for rows, count in groups.values()])
    return {
        "sex": [None if name == "unknown" else name for name, (rows, _) in groups.items() for _ in range(rows)],
        "p": np.where(approved, 0.2, 0.8),
        "y": (~approved ^ (np.arange(len(approved)) % 5 == 0)).astype(int).tolist(),
    }


def run(table, out, **keys):
    result = review(scored_spec(**{"fairness": FAIRNESS, "gates": [GATE], **keys}), table, out=out)[0]
    return result["models"]["vendor"], result["gates"][0]


def test_the_ratio_is_about_the_favourable_outcome(tmp_path):
    from statsmodels.stats.proportion import confint_proportions_2indep

    model, gate = run(applicants(male=(1000, 300), female=(1000, 170), unknown=(40, 0)), tmp_path)
    groups = model["fairness"]["sex"]
    assert {name: group["rate"]["value"] for name, group in groups.items()} == {"female": 0.17, "male": 0.3}
    ratio = groups["female"]["impact_ratio"]
    assert ratio["value"] == gate["observed"] == model["test"]["impact_ratio"]["value"] == pytest.approx(17 / 30)
    score = confint_proportions_2indep(170, 1000, 300, 1000, method="score", compare="ratio")
    assert (ratio["low"], ratio["high"]) == pytest.approx(score, abs=0.002)
    assert (gate["status"], gate["where"], model["fairness_summary"]["sex"]["unknown"]) == ("fail", "female", 40)


def test_weighted_rates_and_intersections_match_fairlearn(tmp_path):
    from fairlearn import metrics as fair

    table = scored_table() | {"sex": np.where(np.arange(2000) % 3, "f", "m"), "w": np.linspace(0.5, 2, 2000)}
    fairness = {"columns": ["sex", "region"], "favourable": "negative", "reference": {"sex": "m"}}
    model, _ = run(table, tmp_path, fairness=fairness, data={"target": "y", "weight": "w"})
    actual, given = 1 - table["y"], (table["p"] < 0.5).astype(int)
    crossed = np.char.add(np.char.add(table["sex"], " & "), table["region"])
    oracles = {"rate": fair.selection_rate, "wrongly_refused": fair.false_negative_rate}
    for name, oracle in (oracles | {"wrongly_favoured": fair.false_positive_rate}).items():
        rows = crossed == "m & east"
        expected = oracle(actual[rows], given[rows], sample_weight=table["w"][rows])
        assert model["fairness"]["sex & region"]["m & east"][name]["value"] == pytest.approx(expected)
    lowest = min(group["impact_ratio"]["value"] for group in model["fairness"]["region"].values())
    parity = fair.demographic_parity_ratio(actual, given, sensitive_features=table["region"], sample_weight=table["w"])
    assert lowest == pytest.approx(parity)
    assert model["fairness"]["sex"]["m"]["impact_ratio"]["value"] == 1


def test_those_who_were_refused_count_though_they_have_no_outcome(tmp_path):
    table = applicants(male=(1000, 600), female=(1000, 300))
    table["y"] = [y if p < 0.5 else None for y, p in zip(table["y"], table["p"], strict=True)]
    model, gate = run(table, tmp_path)
    assert (model["fairness"]["sex"]["female"]["rows"], gate["observed"]) == (1000, pytest.approx(0.5))


@pytest.mark.parametrize(
    ("groups", "status", "firm"),
    [
        ({"male": (2000, 1000), "female": (2000, 980)}, "pass", True),
        ({"male": (2000, 1000), "female": (2000, 980), "unknown": (900, 0)}, "pass", False),
        ({"male": (2000, 1000), "female": (2000, 980), "other": (6, 0)}, "pass", False),
        ({"male": (2000, 1000), "female": (2000, 980), "a": (9, 0), "b": (9, 0)}, "fail", True),
        ({"male": (2000, 2000), "female": (2000, 1999)}, "pass", False),
        ({"male": (2000, 0), "female": (2000, 0)}, "fail", False),
        ({"male": (2000, 1000), "female": (5, 5)}, "fail", False),
    ],
)
def test_a_firm_pass_is_earned(tmp_path, groups, status, firm):
    _, gate = run(applicants(**groups), tmp_path)
    assert (gate["status"], gate["firm"]) == (status, firm)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"fairness": None}, "which outcome is favourable"),
        ({"fairness": FAIRNESS | {"favourable": "negatve"}}, "Did you mean 'negative'"),
        ({"fairness": FAIRNESS | {"reference": {"sex": "mael"}}}, "no group 'mael'"),
        ({"threshold": "none"}, "favours nobody"),
    ],
)
def test_what_cannot_be_measured_is_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        run(applicants(male=(50, 20), female=(50, 20)), tmp_path, **keys)


def test_a_crossing_keeps_to_the_reference_that_one_column_states(tmp_path):
    cells = {"a m": (400, 300), "a f": (400, 280), "b m": (400, 250), "b f": (40, 39)}
    table = applicants(**cells)
    table["race"], table["sex"] = ([name.split()[at] for name in table["sex"]] for at in (0, 1))
    fairness = {**FAIRNESS, "columns": ["sex", "race"], "reference": {"race": "a"}}
    model, gate = run(table, tmp_path, fairness=fairness, gates=[{**GATE, "each": ["sex", "race"]}])
    assert model["fairness_summary"]["sex & race"]["reference"] == "m & a"
    assert (gate["status"], gate["observed"]) == ("pass", pytest.approx(250 / 300))


def test_page_one_tells_a_ratio_that_no_gate_is_about(tmp_path):
    folder = review(scored_spec(fairness=FAIRNESS), applicants(male=(1000, 300), female=(1000, 170)), out=tmp_path)[1]
    assert "lowest impact ratio in any one column is 0.57" in repr(report_of(folder).front)


def test_an_upper_limit_protects_the_reference_group(tmp_path):
    fairness, table = {**FAIRNESS, "reference": {"sex": "male"}}, applicants(male=(1000, 170), female=(1000, 300))
    assert run(table, tmp_path, fairness=fairness, gates=[{**GATE, "max": 1.25}])[1]["status"] == "fail"


def test_a_word_for_unknown_can_be_listed_as_missing(tmp_path):
    table = applicants(male=(500, 300), female=(500, 290), Undisclosed=(100, 95))
    model, gate = run(table, tmp_path, data={"target": "y", "missing": ["Undisclosed"]})
    assert (model["fairness_summary"]["sex"]["unknown"], gate["status"], gate["firm"]) == (100, "pass", False)
