"""The report as HTML: once for the screen, and once without the screen's extras for the PDF."""

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from modelreview.render import drawing, typeface
from modelreview.render.outline import build_report
from modelreview.render.templating import fill, our_environment, our_templates
from modelreview.render.words import printable
from modelreview.result.root import Result


def warm() -> None:
    drawing.warm()
    for name in our_templates():
        our_environment().get_template(name)


def make(result: Result, for_screen: bool, for_print: bool) -> tuple[str, str]:
    """The two pages; one that is not asked for is empty."""
    report = build_report(result)
    for chart in report.charts:
        chart.on_screen, chart.in_print = drawing.draw(chart)
    script = our_templates()["slider.js"]
    context: dict[str, Any] = {"report": report, "script": Markup(script)}
    if result.report.templates:
        context["result"] = result.model_dump(mode="json")  # plain data: a template must reach no method
    screen = printed = ""
    if for_screen:
        screen = _secured(printable(fill(result.report.templates, {**context, "printing": False})), script)
    if for_print:
        printed = printable(fill(result.report.templates, {**context, "printing": True}))
    return screen, printed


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
