"""Small pieces of sentences."""

import re
import unicodedata
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def sentence(text: str) -> str:
    """A clause, such as a reason, as a sentence of its own."""
    text = text.strip()
    return capital(text) + ("" if text.endswith((".", "!", "?")) else ".")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def quote(name: str, most: int = 60) -> str:
    return f"“{shorten(name, most)}”"


def breadth(text: str) -> int:
    """The room that a text takes, in ordinary letters."""
    if text.isascii():
        return len(text) + sum(map(str.isupper, text)) // 3
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shorten(name: str, most: int) -> str:
    """Cut in the middle, because long names tend to differ at their ends."""
    name = " ".join(name.split())
    if breadth(name) <= most:
        return name
    most = max(most * len(name) // breadth(name), 4)
    tail = (most - 1) // 3
    return f"{name[: most - 1 - tail]}…{name[-tail:]}"


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Shortened, and numbered if that would make two alike."""
    short = [shorten(name, most) for name in names]
    if len(set(short)) == len(set(names)):
        return short
    return [f"{shorten(name, most - 4)} ({number})" for number, name in enumerate(names, start=1)]


def per_hundred(share: float) -> str:
    """How many of every 100; never "all" or "none" unless that is exact."""
    if share in (0, 1):
        return "all" if share else "none"
    rounded = round(share * 100)
    return "fewer than 1" if rounded == 0 else "more than 99" if rounded == 100 else f"about {rounded}"


def printable(text: str) -> str:
    """Without the control characters that XML and PDF/A forbid."""
    return _UNPRINTABLE.sub(" ", text)
