"""Small pieces of sentences, and the one way in which users' text becomes markup."""

import re
import unicodedata
from collections.abc import Sequence

from markupsafe import Markup

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def say(template: str, /, **values: object) -> Markup:
    """Our sentence, in which <b> is markup, around values that stay text."""
    return Markup(template).format(**values)


def sentences(*parts: str | None) -> Markup:
    return Markup(" ").join(part for part in parts if part)


def sentence(text: str) -> str:
    """A clause, such as a reason, as a sentence of its own."""
    text = text.strip()
    return capital(text) + ("" if text.endswith((".", "!", "?")) else ".")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_sentence(label: str) -> str:
    """A metric's label in mid-sentence: "recall" and "macro recall", but "ROC AUC" and "Brier score"."""
    if averaged := re.fullmatch(r"(.+) \((.+)\)", label):
        return f"{averaged[2]} {in_sentence(averaged[1])}"
    first = label.partition(" ")[0]
    proper = first.startswith(("Brier", "Cohen", "Matthews", "Davies", "Calinski", "Kolmogorov"))
    return label[:1].lower() + label[1:] if first.isalpha() and first.istitle() and not proper else label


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


def plain(text: str) -> str:
    """Without our markup."""
    return text.striptags() if isinstance(text, Markup) else text


def printable(text: str) -> str:
    """Without the control characters that XML and PDF/A forbid."""
    return _UNPRINTABLE.sub(" ", text)


def from_markdown(text: str) -> Markup:
    """Markdown without raw HTML or images. Its headings stay out of the report's outline."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"
        for child in token.children or []:
            # A link to a file or to an unknown anchor would lead nowhere once the report is passed on.
            if child.type == "link_open" and not str(child.attrs["href"]).startswith(("https:", "http:", "mailto:")):
                del child.attrs["href"]
    return Markup(parser.renderer.render(tokens, parser.options, {}))
