"""spec.yaml: the spec as it ran, in a form that runs again from inside the run's folder."""

import os
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from modelreview.spec.root import Spec

_HEADER = "# The spec as it ran, with --set and --data applied. Paths are relative to this file.\n"


def write_spec(spec: Spec, path: Path, seen_from: Path) -> None:
    """Only stated keys are written, since stating a default (`split`, `cv`) can change what a spec means."""
    stated = spec.model_dump(exclude_unset=True, context={"folder": seen_from}) | {"seed": spec.seed}
    keys = to_jsonable_python(stated, inf_nan_mode="constants")  # a parameter may be .inf
    for metric in keys.get("metrics", []):
        if isinstance(metric, dict) and metric.get("python"):
            file, _, function = metric["python"].rpartition(":")
            moved = Path(os.path.relpath(spec.folder / Path(file).expanduser(), seen_from))
            metric["python"] = f"{moved.as_posix()}:{function}"
    yaml = YAML()
    yaml.width = 1_000_000  # folding a quoted text can change its spaces
    yaml.indent(mapping=2, sequence=4, offset=2)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_HEADER)
        yaml.dump(_quoted(keys), file)


def _quoted(value: Any) -> Any:
    """Programs that read YAML 1.1 would take the label `no` for false."""
    if isinstance(value, dict):
        return {_quoted(key): _quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    is_word = isinstance(value, str) and value.lower() in ("yes", "no", "on", "off", "y", "n")
    return DoubleQuotedScalarString(value) if is_word else value
