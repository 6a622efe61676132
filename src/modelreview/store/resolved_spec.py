"""spec.yaml: the spec as it ran, in a form that runs again from inside the run's folder."""

from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from modelreview.spec.base import seen_from
from modelreview.spec.root import Spec

_HEADER = "# The spec as it ran, with --set and --data applied. Paths are relative to this file.\n"


def write_spec(spec: Spec, path: Path, folder: Path) -> None:
    """Only stated keys are written, since stating a default (`split`, `cv`) can change what a spec means."""
    stated = spec.model_dump(exclude_unset=True, context={"folder": folder}) | {"seed": spec.seed}
    keys = to_jsonable_python(stated, inf_nan_mode="constants")  # a parameter may be .inf
    for metric in keys.get("metrics", []):
        if isinstance(metric, dict) and metric.get("python"):
            file, _, function = metric["python"].rpartition(":")
            metric["python"] = f"{seen_from(folder, spec.folder / Path(file).expanduser())}:{function}"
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
