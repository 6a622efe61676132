"""The resolved spec as YAML."""

import io
from typing import Any

from ruamel.yaml import YAML


def yaml_text(spec: dict[str, Any]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.default_flow_style = None
    yaml.width = 100
    text = io.StringIO()
    yaml.dump(spec, text)
    return text.getvalue()
