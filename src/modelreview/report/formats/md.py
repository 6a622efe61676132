"""report.md: page one, for a pull request or a chat."""

import re
from collections.abc import Sequence
from pathlib import Path

from modelreview.report.content.rich import spans_of
from modelreview.report.content.words import printable
from modelreview.report.job import Job

_SPECIAL = re.compile(r"[\\`*_\[\]|~#$!{}]")
_FINDINGS = 10
_LIGHTS = {"red": "🔴", "amber": "🟠", "green": "🟢", "grey": "⚪"}


def write(job: Job, path: Path) -> None:
    result = job.result
    page = job.report.front
    light = f"{_LIGHTS[page.light]} **{page.light.title()}**"
    parts = [
        f"# {_text(page.title)}",
        _text(" · ".join(filter(None, [page.byline, result.report.marking]))),
        f"{light} · **Verdict: {result.verdict}. {_text(page.banner.headline)}.** {_text(page.banner.detail)}",
        *map(_text, page.story),
        page.next_step and f"**{page.next_label}.** {_text(page.next_step)}",
    ]
    if page.headlines:
        rows = [(result.metrics[each.metric].label, each.value, each.interval, each.beside) for each in page.headlines]
        parts.append(_table(("Figure", "Value", "95% interval", "Compared with"), "lrrr", rows))
    if page.requirements:
        rules = [
            (", ".join(filter(None, (each.status.text, each.status.note))), each.rule, each.observed)
            for each in page.requirements
        ]
        parts += ["## Requirements", _table(("Result", "Rule", "Observed"), "llr", rules)]
    if page.attention:
        items = [f"- **{each.severity.text}:** {_text(f'{each.headline} {each.message}')}" for each in page.attention]
        more = [f"- and {len(items) - _FINDINGS} more"] if len(items) > _FINDINGS else []
        parts += ["## What needs attention", "\n".join(items[:_FINDINGS] + more)]
    path.write_bytes(("\n\n".join(filter(None, [*parts, _text(page.attention_note)])) + "\n").encode())


def _table(headings: Sequence[str], alignment: str, rows: Sequence[Sequence[str]]) -> str:
    rule = ["---:" if side == "r" else "---" for side in alignment]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *(map(_text, row) for row in rows)))


def _text(text: str) -> str:
    """Our bold stays bold. Nothing else is left that Markdown, or a site that shows it, would act on."""
    return "".join(f"**{_escaped(words)}**" if style == "bold" else _escaped(words) for words, style in spans_of(text))


def _escaped(text: str) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", printable(text)))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # An unseen joiner keeps a name from calling on a person, and an address from becoming a link.
    return re.sub(r"(@|://|www\.)", lambda found: f"{found[0][0]}\u2060{found[0][1:]}", text)
