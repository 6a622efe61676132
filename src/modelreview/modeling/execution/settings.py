"""How the fits are to be run. None of it changes a figure."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    jobs: int | None = None  # by default all cores
    cache: Path | None = None
    cluster: str | None = None
    trust: bool = False
