"""When two spellings are one label, and the order in which labels stand."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

# No leading zeros: 007 is a code, not the number 7.
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?")


def label_key(text: str) -> str:
    """Equal for spellings of one label: `1` and `1.0`, `True` and `true`, `yes` and `Yes `."""
    key = unicodedata.normalize("NFC", text.strip().casefold())  # an accent may be stored apart from its letter
    if _PLAIN_NUMBER.fullmatch(key):
        key = key.rstrip("0").removesuffix(".") if "." in key else key
        return "0" if key == "-0" else key.removeprefix("+")
    return key


def sorted_labels(labels: Iterable[str]) -> list[str]:
    """As numbers when all are numbers, so that 10 follows 2; otherwise as text."""
    listed = sorted(labels)
    if all(_PLAIN_NUMBER.fullmatch(label) for label in listed):
        listed.sort(key=Decimal)
    return listed


def spelling_key(text: str) -> str:
    """As `label_key`, but `1.1` is not `1.10`: they may be two sections of a book."""
    key = label_key(text)
    return text.strip().removeprefix("+") if "." in key and _PLAIN_NUMBER.fullmatch(key) else key


def match_labels(labels: Iterable[str], classes: Iterable[str]) -> list[int | None]:
    """The position in `classes` of each label. `0.50` spells `0.5`, unless either side has both."""
    listed, known = list(labels), list(classes)
    exact = {spelling_key(label): index for index, label in reversed(list(enumerate(known)))}
    spelt = set(map(spelling_key, listed))
    loose = {label_key(known[index]): index for key, index in exact.items() if key not in spelt}
    return [exact.get(spelling_key(label), loose.get(label_key(label))) for label in listed]


def find_label(text: str, labels: Iterable[str]) -> int | None:
    """The position of the label that `text` spells."""
    return match_labels([text], labels)[0]
