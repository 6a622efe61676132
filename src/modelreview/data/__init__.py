"""From a file, a frame or a query to a Dataset."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modelreview.data.loading import load_dataset
    from modelreview.data.new_rows import read_features
    from modelreview.data.scaffold.draft import draft_spec
    from modelreview.data.tables.naming import column_problems

__all__ = ["column_problems", "draft_spec", "load_dataset", "read_features"]
_HOMES = {
    "column_problems": "tables.naming",
    "draft_spec": "scaffold.draft",
    "load_dataset": "loading",
    "read_features": "new_rows",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a mistyped column is told without loading Polars."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
