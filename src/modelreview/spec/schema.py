"""The spec's JSON Schema, for editors."""

from typing import Any

from modelreview.families.table import FAMILIES
from modelreview.metrics.table import METRICS
from modelreview.spec.gates import KINDS
from modelreview.spec.root import Spec


def json_schema() -> dict[str, Any]:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
    schema["title"] = "modelreview spec"
    definitions = schema["$defs"]
    # Examples and not an enum, since import paths and domain metrics are allowed too.
    definitions["Model"]["properties"]["type"]["examples"] = list(FAMILIES)
    for holder in (schema, *(definitions[kind.__name__] for kind in KINDS if "metric" in kind.model_fields)):
        holder["properties"]["metric"]["examples"] = list(METRICS)
    # An editor knows no marks, and accepts a gate that any kind reads.
    kinds = schema["properties"]["gates"]["items"]
    kinds["anyOf"] = kinds.pop("oneOf")
    return schema
