"""The folders that are installed with the package."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parents[2]


def bundled(folder: Literal["templates", "specs"]) -> Path:
    """A wheel holds these inside the package; a source checkout, at its top level."""
    installed = _PACKAGE / folder
    return installed if installed.is_dir() else _PACKAGE.parent.parent / folder
