"""The record of how a run was made."""

import hashlib
import json
import platform
from datetime import UTC, datetime
from importlib.metadata import packages_distributions, version

from pydantic_core import to_json

from modelreview.core.version import VERSION
from modelreview.modeling import Fitted
from modelreview.result.root import Provenance
from modelreview.runner.review_metrics import code_hashes
from modelreview.spec.root import Spec

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "polars", "altair", "vl-convert-python", "weasyprint")


def provenance(spec: Spec, fitted: Fitted, *, trust: bool, frame: bool) -> Provenance:

    stated = spec.model_dump(exclude_unset=True) | {"seed": spec.seed}
    resolved = json.loads(to_json(stated, inf_nan_mode="strings"))  # a parameter may be .inf
    paths = [path for model in spec.models.values() for path in model.own_types]
    imported = {path.partition(".")[0] for path in paths}
    imported |= fitted.packages - {"sklearn", "modelreview", "builtins", "numpy", "__main__"}
    owners = packages_distributions() if imported - {"sklearn"} else {}
    libraries = [*_LIBRARIES, *(owner for package in sorted(imported) for owner in owners.get(package, []))]
    if any(model.search.method == "bayes" for model in spec.models.values()):
        libraries.append("optuna")
    return Provenance(
        created=datetime.now(UTC),
        seed=spec.seed,
        versions={"modelreview": VERSION, "python": platform.python_version()} | {n: version(n) for n in libraries},
        spec=resolved,
        spec_sha256=hashlib.sha256(json.dumps(resolved, ensure_ascii=False).encode()).hexdigest(),
        code=code_hashes(spec) | fitted.code,
        command=f"modelreview verify . --rerun{' --data FILE' * frame}{' --trust' * trust}",
    )
