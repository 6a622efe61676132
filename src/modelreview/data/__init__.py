"""From a file, a frame or a query to a Dataset."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modelreview.data.loading import load_dataset
    from modelreview.data.naming import column_problems
    from modelreview.data.scaffold.draft import draft_spec

__all__ = ["column_problems", "draft_spec", "load_dataset"]
_HOMES = {"column_problems": "naming", "draft_spec": "scaffold.draft", "load_dataset": "loading"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a mistyped column is told without loading Polars."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
