"""Text with emphasis. It is a plain string to whatever does not ask, and users' words never become markup."""

from collections.abc import Iterable, Iterator
from string import Formatter
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

Style = Literal["", "bold", "italic", "code", "muted"]
_HTML = {"": "{}", "bold": "<b>{}</b>", "italic": "<i>{}</i>", "code": "<code>{}</code>"}
_HTML["muted"] = '<span class="muted">{}</span>'
_OPENS: dict[str, Style] = {"strong_open": "bold", "em_open": "italic"}


class Span(NamedTuple):
    text: str
    style: Style = ""


class Rich(str):
    spans: tuple[Span, ...]
    html: str | None

    def __new__(cls, spans: Iterable[Span], html: str | None = None) -> "Rich":
        spans = tuple(spans)
        text = super().__new__(cls, "".join(span.text for span in spans))
        text.spans, text.html = spans, html
        return text

    def __getnewargs__(self) -> tuple[tuple[Span, ...], str | None]:  # type: ignore[override]
        return self.spans, self.html

    def __html__(self) -> str:
        return Markup(self.html or "".join(_HTML[style].format(escape(text)) for text, style in self.spans))


def spans_of(text: object) -> tuple[Span, ...]:
    return text.spans if isinstance(text, Rich) else (Span(str(text)),)


def styled(text: str, style: Style) -> Rich:
    return Rich([Span(text, style)])


def bold(text: str) -> Rich:
    return styled(text, "bold")


def say(template: str, /, **values: object) -> Rich:
    """Like `str.format`, but a value keeps its emphasis, which an f-string would drop."""
    parts = (part for words, name, *_ in Formatter().parse(template) for part in (words, values[name] if name else ""))
    return Rich(span for part in parts for span in spans_of(part) if span.text)


def sentences(*parts: str | None) -> Rich:
    return Rich([span for part in parts if part for span in (Span(" "), *spans_of(part))][1:])


def from_markdown(text: str) -> Rich:
    """Markdown without raw HTML or images. Its headings stay out of the report's outline."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"
        for child in token.children or []:
            # A link to a file or to an unknown anchor would lead nowhere once the report is passed on.
            if child.type == "link_open" and not str(child.attrs["href"]).startswith(("https:", "http:", "mailto:")):
                del child.attrs["href"]
    return Rich(_lines(tokens), parser.renderer.render(tokens, parser.options, {}))


def _lines(tokens: list[Token]) -> Iterator[Span]:
    """For formats without HTML: a line for each paragraph, item of a list and row of a table."""
    before, started, heading = "", False, False
    for token in tokens:
        if token.type == "list_item_open":
            before = f"{token.info}. " if token.info else "• "
        elif token.type in ("td_close", "th_close", "tr_close"):
            before = "" if token.type == "tr_close" else " | "
        elif token.type in ("inline", "fence", "code_block"):
            yield Span("\n" * (started and before != " | ") + before)
            yield from _inline(token.children or [token], "bold" if heading else "")
            before, started = "", True
        heading = token.type in ("heading_open", "th_open")


def _inline(tokens: list[Token], style: Style) -> Iterator[Span]:
    styles, address = [style], ""
    for token in tokens:
        if token.nesting > 0:
            styles.append(_OPENS.get(token.type, styles[-1]))
            address = str(token.attrs.get("href", address)) if token.markup != "autolink" else ""
        elif token.nesting < 0:
            styles.pop()
            yield Span(f" ({address})" if token.type == "link_close" and address else "")
        elif token.tag == "br":
            yield Span("\n" if token.type == "hardbreak" else " ")
        else:
            yield Span(token.content.rstrip("\n"), "code" if token.tag == "code" else styles[-1])
