"""What `init` makes of other tools' predictions. The exports are synthetic, and only their layouts are the tools'."""

import numpy as np
import pytest
from helpers import review
from sklearn import metrics

from modelreview import InputError
from modelreview.runner import init
from modelreview.spec.loader import load_spec

ROWS = 400
random = np.random.default_rng(1)
AGE, DEBT, NOISE = random.normal(size=(3, ROWS))
INPUTS = {
    "age": (45 + 9 * AGE).round(),
    "debt": (900 * np.exp(DEBT / 2)).round(2),
    "owner": random.integers(0, 2, ROWS),
}
P = (1 / (1 + np.exp(0.6 - AGE - 1.2 * DEBT))).round(5)
RIVAL = (1 / (1 + np.exp(0.6 - AGE - 0.5 * DEBT - 0.5 * NOISE))).round(5)
Y = (random.random(ROWS) < P) * 1
CUT = (P >= 0.5) * 1
NO_YES, KINDS = np.array(["no", "yes"]), np.array(["cat", "dog", "fox"])
ODDS = np.exp(1.5 * np.column_stack([AGE, DEBT, NOISE]))
PS = (ODDS / ODDS.sum(1, keepdims=True)).round(5)
KIND = (random.random((ROWS, 1)) > PS.cumsum(1)[:, :2]).sum(1)
FIT = 200 + 30 * AGE + 20 * DEBT
PRICE = FIT + 15 * NOISE

AUC = ("roc_auc", metrics.roc_auc_score(Y, P))
LOSS = ("accuracy", metrics.accuracy_score(KIND, PS.argmax(1)))
RMSE = ("rmse", metrics.root_mean_squared_error(PRICE, FIT))
# The target, the tool's own columns, and the file's own figure.
LAYOUTS = {
    "H2O": (Y, {"predict": (P >= 0.31) * 1, "p0": 1 - P, "p1": P}, AUC),
    "SAS": (Y, {"I_y": CUT, "P_y1": P, "P_y0": 1 - P}, AUC),
    "KNIME": (NO_YES[Y], {"P (y=no)": 1 - P, "P (y=yes)": P, "Prediction (y)": NO_YES[CUT]}, AUC),
    "DataRobot": (NO_YES[Y], {"y_yes_PREDICTION": P, "y_no_PREDICTION": 1 - P, "THRESHOLD": [0.5] * ROWS}, AUC),
    "tidymodels": (
        KINDS[KIND],
        {".pred_class": KINDS[PS.argmax(1)], **{f".pred_{KINDS[k]}": PS[:, k] for k in (2, 0, 1)}},
        LOSS,
    ),
    "PyCaret": (
        Y,
        {"prediction_label": CUT, "prediction_score": np.maximum(P, 1 - P)},
        ("accuracy", np.mean(CUT == Y)),
    ),
    "Azure ML": (Y, {"Scored Labels": CUT, "Scored Probabilities": P}, AUC),
    "SPSS": (Y, {"PRE_1": P}, AUC),
    "RapidMiner": (KINDS[KIND], {f"confidence({KINDS[k]})": PS[:, k] for k in (1, 2, 0)}, LOSS),
    "broom": (PRICE, {".fitted": FIT, ".resid": PRICE - FIT}, RMSE),
}


@pytest.fixture
def drafted(save, tmp_path):
    def write(table, target="y", task=None, **outputs):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        options = {"positive": None, "task": task, "overrides": [], "outputs": outputs}
        return init.draft(tmp_path / save(table), target, f"{folder}/", **options)[0]

    return write


@pytest.fixture
def models(drafted):
    def read(*arguments, **options):
        spec = load_spec(drafted(*arguments, **options)).spec
        return [model.model_dump(exclude_unset=True) for model in spec.models.values()]

    return read


@pytest.mark.parametrize("renamed", [False, True], ids=["own names", "other names"])
@pytest.mark.parametrize("tool", LAYOUTS)
def test_init_and_run_give_the_files_own_figure_on_every_row(tool, renamed, drafted, tmp_path):
    target, own, (metric, expected) = LAYOUTS[tool]
    own = dict(zip(["zk", "wq", "vb", "uj"], own.values(), strict=False)) if renamed else own
    path = drafted({"id": range(ROWS), **INPUTS, "y": target, **own})
    result = review(path, out=tmp_path / "out")[0]
    assert (len(result["models"]), result["method"]["parts"]["test"]["rows"]) == (2, ROWS), path.read_text()
    assert result["models"][result["selected"]]["test"][metric]["value"] == pytest.approx(expected)
    assert not set(own).intersection(result["data"]["features"])
    if tool == "H2O":
        recall = metrics.recall_score(Y, P >= 0.31)
        assert result["models"][result["selected"]]["test"]["recall"]["value"] == pytest.approx(recall)


def test_a_bad_model_is_not_turned_into_a_good_one(drafted, models):
    assert models({"y": NO_YES[Y], "p_no": P, "p_yes": 1 - P}) == [{"probability": {"no": "p_no", "yes": "p_yes"}}]
    assert models({"y": Y, "prob": 1 - P}) == [{"probability": "prob"}]
    assert "CHECK: it should speak for 1" in drafted({"y": Y, "prob": 1 - P}).read_text()
    assert models({"y": Y, "prob": random.random(ROWS)}) == [{"probability": "prob"}]


def test_one_probability_may_be_the_other_classes(models):
    assert models({"y": NO_YES[Y], "prob_no": 1 - P}) == [{"probability": {"no": "prob_no"}}]
    assert models({"y": np.where(Y, "bad", "good"), "prob": 1 - P}) == [{"probability": {"good": "prob"}}]
    assert models({"y": Y, "probability": [1.00001, *P[1:]]}) == [{"probability": "probability"}]


def test_several_scores_are_a_champion_and_challengers(models):
    table = {**INPUTS, "y": Y, "old": P, "new": RIVAL, "logit": np.log(P / (1 - P)), "score": 600 - 50 * DEBT}
    assert models(table) == [
        {"probability": "old"},
        {"probability": "new"},
        {"score": "score", "higher_is": "negative"},
    ]


def test_predicted_labels_on_another_scheme(drafted):
    spec = load_spec(drafted({"y": NO_YES[Y], "y_pred": CUT})).spec
    assert (spec.data.recode, spec.models["y_pred"].prediction) == ({"0": "no", "1": "yes"}, "y_pred")


@pytest.mark.parametrize("name", ["predicted_rating", "est"])
def test_ratings_with_decimal_predictions_are_a_regression(name, drafted):
    spec = load_spec(drafted({"y": np.clip((3 + AGE + NOISE / 2).round(), 1, 5), name: 3 + 0.9 * AGE})).spec
    assert (spec.task, spec.models[name].prediction) == ("regression", name)


@pytest.mark.parametrize(
    "table",
    [
        {"y": KINDS[KIND], "pAKT_N": 0.2 + 0.05 * KIND + 0.01 * NOISE, "x": AGE},
        {"y": Y, "pAKT_N": 0.2 + 0.05 * Y + 0.01 * NOISE, "x": AGE},
        {"y": Y, "a": 1 / (1 + np.exp(-AGE)), "b": 1 / (1 + np.exp(-DEBT)), "smoker": (AGE + NOISE > 0) * 1, **INPUTS},
        {"y": Y, "credit_score": 600 - 50 * DEBT, "age": AGE},
        {"y": PRICE, "last_year": 200 + 30 * AGE, "debt": DEBT},
    ],
    ids=["a measurement", "one in two classes", "scaled inputs", "a bureau's score", "a lag"],
)
def test_inputs_are_not_taken_for_predictions(table, drafted):
    spec = load_spec(drafted(table)).spec
    assert (spec.data.exclude, [model.source for model in spec.models.values()]) == ([], ["trained"] * 2)


def test_numbered_classes_are_no_regression(drafted):
    assert load_spec(drafted("y,predicted\n" + "1.1,1.1\n1.10,1.1\n2.5,2.5\n" * 9)).spec.task == "classification"


def test_a_folds_name_is_no_group(drafted):
    data = load_spec(drafted({"y": PRICE, ".pred": FIT, "id": [f"Fold{n % 10:02}" for n in range(ROWS)]})).spec.data
    assert (data.group, data.exclude) == (None, ["id"])


def test_records_that_are_scored_under_several_settings(drafted):
    table = {"y": [*Y, *Y], "prob": [*P, *RIVAL], "rowIndex": [*range(ROWS)] * 2, "cp": [0.0] * ROWS + [0.1] * ROWS}
    spec = load_spec(drafted(table)).spec
    assert (spec.data.group, spec.slices, spec.trains) == ("rowIndex", ["cp"], False)


def test_sample_names_become_the_split(drafted, tmp_path):
    table = {"y": Y, "pd": [None, *P[1:]], "sample": ["DEV"] * 300 + ["OOT"] * 100}
    result = review(drafted(table), out=tmp_path / "out")[0]
    assert result["data"]["samples"] == {"train": ["DEV"], "test": ["OOT"]}
    assert result["models"]["pd"]["test"]["roc_auc"]["value"] == pytest.approx(metrics.roc_auc_score(Y[300:], P[300:]))


def test_gaps_in_the_only_predictions_are_told(drafted):
    with pytest.raises(InputError, match="line 2, column 'prob': the prediction is missing"):
        drafted({**INPUTS, "y": Y, "prob": [None, *P[1:]]})


def test_options_settle_the_guess(models):
    table = {"y": NO_YES[Y], "prob": RIVAL, "a": P, "b=c": 1 - P, "points": DEBT, "said": NO_YES[CUT]}
    assert models(table, probability=["A"], score=["points"], prediction=["said"]) == [
        {"probability": "a"},
        {"score": "points"},
        {"prediction": "said"},
    ]
    assert models(table, probability=["yes=a", "no=b=c"]) == [{"probability": {"yes": "a", "no": "b=c"}}]
    with pytest.raises(InputError, match=r"--score: there is no column 'point'\. Did you mean 'points'"):
        models(table, score=["point"])


LOGIT = np.log(P / (1 - P))
MANY = metrics.log_loss(KIND, PS / PS.sum(1, keepdims=True))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"y": Y, "PD (%)": 100 * P}, metrics.log_loss(Y, P)),
        ({"y": Y, "pd": 100 * P, "pred": CUT}, metrics.log_loss(Y, P)),
        ({"y": NO_YES[Y], "pct_no": 100 - 100 * P, "pct_yes": 100 * P}, metrics.log_loss(Y, P)),
        ({"y": Y, "logit_0": NOISE / 3 - LOGIT / 2, "logit_1": NOISE / 3 + LOGIT / 2}, metrics.log_loss(Y, P)),
        ({"y": KINDS[KIND], **{f"{KINDS[k]} %": 100 * PS[:, k] for k in (1, 2, 0)}}, MANY),
        ({"y": KINDS[KIND], **{f"logit_{KINDS[k]}": np.log(PS[:, k]) + AGE for k in (1, 2, 0)}}, MANY),
    ],
)
def test_probabilities_in_percent_or_as_logits(table, expected, drafted, tmp_path):
    result = review(drafted(INPUTS | table), out=tmp_path / "out")[0]
    assert len(result["models"]) == 2
    assert result["models"][result["selected"]]["test"]["log_loss"]["value"] == pytest.approx(expected)


def test_a_lone_logit_is_the_log_odds(drafted, tmp_path):
    path = drafted({"y": Y, "logit": LOGIT})
    path.write_text(path.read_text().replace("{score: logit}", "{probability: logit, written_as: logit}"))
    loss = review(path, out=tmp_path / "out")[0]["models"]["logit"]["test"]["log_loss"]["value"]
    assert loss == pytest.approx(metrics.log_loss(Y, P))


def test_points_and_numbered_models_keep_their_scale(models):
    assert models({"y": Y, "score": 100 * P}) == [{"score": "score"}]
    assert models({"y": Y, "logit_0": LOGIT, "logit_1": LOGIT + NOISE})[1] == {"score": "logit_1"}


def test_a_code_for_not_scored_is_no_rank(drafted):
    with pytest.raises(InputError, match="line 2, column 'pd': -1 is not a probability"):
        drafted({"y": Y, "pd": [-1, *P[1:]]})


@pytest.mark.parametrize(("name", "train", "test"), [("is_train", 1, 0), ("holdout", False, True), ("_PartInd_", 1, 0)])
def test_a_flag_becomes_the_split(name, train, test, drafted, tmp_path):
    result = review(drafted({"y": Y, "pd": [None, *P[1:]], name: [train] * 300 + [test] * 100}), out=tmp_path / "o")[0]
    assert result["models"]["pd"]["test"]["roc_auc"]["value"] == pytest.approx(metrics.roc_auc_score(Y[300:], P[300:]))


def test_a_gap_among_sample_names_does_not_make_training_rows_test(drafted):
    with pytest.raises(InputError, match="line 2, column 'sample': this value is missing"):
        drafted({"y": Y, "pd": P, "sample": [None] + ["DEV"] * 299 + ["OOT"] * 100})


def test_names_tell_the_models_apart(drafted):
    assert load_spec(drafted({"y": Y, "pd_challenger": RIVAL, "pd_champion": P})).spec.select == "pd_champion"
    table = {"y": NO_YES[Y], "Tree (no)": 1 - RIVAL, "Tree (yes)": RIVAL, "SVM (no)": 1 - P, "SVM (yes)": P}
    assert list(load_spec(drafted(table)).spec.models) == ["Tree", "SVM"]


def test_confidences_and_limits_are_no_challengers(models):
    table = {"y": Y, "P_y1": P, "P_y0": 1 - P, "EM_PROBABILITY": np.maximum(P, 1 - P), "lcl": P**1.2, "ucl": P**0.8}
    assert models(table) == [{"probability": {"1": "P_y1", "0": "P_y0"}}]


def test_a_name_may_point_to_a_class(models):
    assert models({"bad": Y, "p_good": 1 - P}, "bad") == [{"probability": {"0": "p_good"}}]
    assert models({"y": np.where(Y, "high", "low"), "prob_high": P, **INPUTS}) == [{"probability": "prob_high"}]


def test_unnamed_scores(models, drafted):
    assert models({"zk": LOGIT, **INPUTS, "y": Y}) == [{"score": "zk"}]
    assert models({"y": Y, "zk": LOGIT}) == [{"score": "zk"}]
    assert models({"y": Y, "zk": P[::-1]}) == [{"probability": "zk"}]
    assert "CHECK: it does not follow" in drafted({"y": Y, "rain_probability": P[::-1], **INPUTS}).read_text()


@pytest.mark.parametrize(
    "table",
    [
        {"y": Y, "previous_default": np.where(NOISE < 1, Y, 1 - Y)},
        {"price": PRICE, "list_price": FIT},
        {"G3": PRICE.round(), "G2": FIT.round()},
        {"math score": PRICE.round(), "reading score": FIT.round()},
    ],
    ids=lambda table: list(table)[1],
)
def test_an_earlier_or_a_like_measure_is_an_input(table, drafted):
    assert load_spec(drafted(INPUTS | table, next(iter(table)))).spec.trains


def test_numbered_species_are_classes(drafted):
    from sklearn.datasets import load_iris

    spec = load_spec(drafted(load_iris(as_frame=True).frame.to_dict("list"), "target")).spec
    assert (spec.task, spec.trains) == ("classification", True)
