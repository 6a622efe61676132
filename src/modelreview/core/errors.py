"""Errors that are told to the user without a traceback."""

import difflib
import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Self

Key = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    """One thing to mend. A stage names the spec's key; the runner adds the file and the line."""

    message: str
    key: Key = ()
    place: str = ""

    def __str__(self) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.key).removeprefix(".")
        return ": ".join(part for part in (self.place, path, self.message) if part)


class ReviewError(Exception):
    """The review cannot go on, through no fault of its input: exit status 3."""


class InputError(ReviewError):
    """The spec, the data or the call is wrong: exit status 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, key: Key, message: str) -> Self:
        return cls(Problem(message, key))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def closest(name: str, known: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in known}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[matches[0]] if matches else None


def quoted(names: Iterable[str], most: int = 12) -> str:
    """A list of names for a message, cut short when it is long."""
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such thing": the nearest name, or else the choices."""
    choices = list(known)
    match = closest(name, choices)
    return f"Did you mean '{match}'?" if match else f"Choose from {quoted(choices, most=25)}."


def import_extra(module: str, extra: str, key: Key = ()) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = (
            f"this needs {error.name}, which comes with the extra '{extra}'. "
            f'In modelreview\'s source folder, run: pip install ".[{extra}]"'
        )
        raise InputError.at(key, message) from error
