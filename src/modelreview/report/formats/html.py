"""The report as HTML: once for the screen, and once without the screen's extras for the PDF."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from markupsafe import Markup

from modelreview.core.wording import date_text
from modelreview.report import typeface
from modelreview.report.charts.theme import tint
from modelreview.report.content.outline import Report
from modelreview.report.content.sections.method import segment_colours
from modelreview.report.content.words import printable, shorten
from modelreview.report.formats.templating import fill, our_templates
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    path.write_bytes(page(job.drawn, printing=False).encode())


def page(report: Report, *, printing: bool) -> str:
    result, script = report.context.result, our_templates()["slider.js"]
    values = {"front": report.front, "sections": report.sections, "script": Markup(script), **_look(report)}
    if result.report.templates:
        values["result"] = result.model_dump(mode="json")  # plain data: a template must reach no method
    filled = printable(fill(result.report.templates, {**values, "printing": printing}))
    return filled if printing else _secured(filled, script)


def _look(report: Report) -> dict[str, Any]:
    result, accent = report.context.result, report.context.accent
    return {
        "colours": {
            "accent": accent,
            "band": tint(accent, 0.38),
            "wash": tint(accent, 0.07),
            **segment_colours(accent),
        },
        "look": {"logo": result.report.logo, "paper": result.report.paper, "marking": result.report.marking},
        "running": {
            "title": shorten(result.title, 64),
            "marking": shorten(result.report.marking or "", 140),
            "date": f"Model review as of {date_text(result.as_of)}",
        },
        "created": result.record.created.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "owner": result.about.owner,
    }


def _secured(body: str, script: str) -> str:
    """Adds the fonts, and a policy that no template can lift: nothing is loaded, and only our script runs."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "base-uri 'none'; form-action 'none'"
    )
    opening = '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    fonts = f"<style>\n{typeface.embedded_faces(body)}</style>\n"
    rest = body.removeprefix(opening).replace("</head>", f"{fonts}</head>", 1)
    return f'{opening}<meta http-equiv="Content-Security-Policy" content="{policy}">\n{rest}\n'
