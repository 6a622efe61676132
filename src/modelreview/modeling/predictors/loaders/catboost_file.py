"""CatBoost's own files, binary or JSON."""

import re
from pathlib import Path
from typing import Any

from modelreview.modeling.imports import import_library
from modelreview.modeling.predictors.loaders.boosters import head

_START = re.compile(rb'CBM1|\{\s*"(ctr_data|features_info|model_info|oblivious_trees)"')
_CLASSIFYING = ("Logloss", "CrossEntropy", "MultiClass", "Focal")


def recognises(path: Path) -> bool:
    return bool(_START.match(head(path)))


def why_untrusted(path: Path) -> str | None:
    return None


def load(path: Path) -> Any:
    catboost, form = import_library("catboost"), "cbm" if head(path).startswith(b"CBM1") else "json"
    loss = catboost.CatBoost().load_model(str(path), form).get_all_params().get("loss_function", "")
    kind = catboost.CatBoostClassifier if loss.startswith(_CLASSIFYING) else catboost.CatBoostRegressor
    return kind().load_model(str(path), form)
