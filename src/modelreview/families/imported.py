"""What is known of the estimators that a spec names by import path."""

from dataclasses import replace
from functools import cache
from typing import Any

from modelreview.families import effort
from modelreview.families.table import FAMILIES, Estimator, Family

TRUSTED_PACKAGES = ("sklearn", "xgboost", "lightgbm")

# Parameters that these take as keywords, and do not list. Those that name a file or a host are left out on purpose.
KEYWORDS = {
    "xgboost": "alpha eta lambda normalize_type one_drop rate_drop sample_type skip_drop huber_slope quantile_alpha "
    "tweedie_variance_power",
    "lightgbm": "alpha bagging_fraction bagging_freq boost_from_average deterministic drop_rate extra_trees "
    "feature_fraction feature_fraction_bynode force_col_wise force_row_wise is_unbalance lambda_l1 lambda_l2 "
    "linear_tree max_bin max_delta_step metric min_data_in_bin min_data_in_leaf min_gain_to_split "
    "min_sum_hessian_in_leaf monotone_constraints path_smooth scale_pos_weight tweedie_variance_power verbose "
    "verbosity",
}

_BOOSTER_AUTO: dict[str, list[Any]] = {
    "n_estimators": [25, 50, 100, 200],
    "learning_rate": [0.03, 0.1, 0.3],
    "max_depth": [1, 3, 6],
}
_UNSCALED = ("sklearn.ensemble.", "sklearn.tree.", "sklearn.naive_bayes.", "sklearn.dummy.")
_SPARSE = ("LinearSV", "SGD", "ElasticNet", "BernoulliNB", "ComplementNB", "MultinomialNB")
_MOST_ROWS = {
    "AffinityPropagation": 5_000,
    "SpectralClustering": 10_000,
    "GaussianProcessClassifier": 10_000,
    "GaussianProcessRegressor": 10_000,
    "KernelRidge": 15_000,
    "LabelPropagation": 15_000,
    "LabelSpreading": 15_000,
    "MeanShift": 50_000,
    "OPTICS": 50_000,
    "NuSVC": 100_000,
    "NuSVR": 100_000,
}


def package_of(path: str) -> str:
    return path.partition(".")[0]


@cache
def family_of(path: str) -> Family:
    """The family that has this estimator, or else one of its own."""
    for family in FAMILIES.values():
        if any(estimator.path == path for estimator in family.estimators.values()):
            return family
    name, package = path.rpartition(".")[2], package_of(path)
    family = Family(path, name, "", {}, scale=not path.startswith(_UNSCALED), guess=effort.unknown)
    if package in KEYWORDS:
        return replace(
            family,
            estimators=dict.fromkeys(("classification", "regression"), Estimator(path, "", _BOOSTER_AUTO)),
            scale=False,
            impute=False,
            guess=effort.native_boosting,
            sharing="boosting.Rounds" if name.startswith(("XGBC", "XGBRe", "LGBM")) else None,
            native=True,
            per_class=True,
        )
    if package == "sklearn" and name in _MOST_ROWS:
        return replace(family, most_rows=_MOST_ROWS[name], consults_rows=True)
    if package == "sklearn" and name.startswith("ExtraTrees"):
        return replace(family, guess=effort.forest, sharing="forest.Forest")
    return replace(family, sparse=package == "sklearn" and name.startswith(_SPARSE))


def native_parameters(path: str, categorical: list[int], width: int) -> dict[str, Any]:
    """How an estimator is told which columns hold the codes of categories."""
    if package_of(path) == "xgboost":
        return {"enable_categorical": True, "feature_types": ["c" if at in categorical else "q" for at in range(width)]}
    return {"categorical_column" if package_of(path) == "lightgbm" else "categorical_features": categorical}
