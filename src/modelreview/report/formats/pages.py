"""The report as HTML: once for the screen, and once without the screen's extras for the PDF."""

import base64
import hashlib
import re
from typing import Any, get_args

from markupsafe import Markup

from modelreview.core.documents import Section
from modelreview.core.wording import date_text
from modelreview.report import typeface
from modelreview.report.charts.theme import SHAPES, tint
from modelreview.report.content.outline import Report, section_module
from modelreview.report.content.page_one.parts import PageOne
from modelreview.report.content.sections.method import segment_colours
from modelreview.report.content.words import printable, shorten
from modelreview.report.formats.screen import Glossary, dark_drawings, least_width, on_dark
from modelreview.report.formats.templating import compile_ahead, fill, our_templates
from modelreview.report.job import Job


def warm() -> None:
    from modelreview.report.charts import vega  # the PDF needs this module without it

    vega.warm()
    compile_ahead({})
    for name in get_args(Section):
        section_module(name)


def for_screen(job: Job) -> str:
    job.start_drawing()
    compile_ahead(job.result.report.templates)
    report, script = job.drawn, our_templates()["report.js"]
    # A house style chose its colours for white paper.
    dark = not job.result.report.templates
    values = {"script": Markup(script), "dark": dark, "with_pdf": "pdf" in job.formats}
    page = _filled(report, report.front.cut(), Glossary(report.sections), printing=False, **values)
    widgets = fill(job.result.report.templates, _look(report), "widgets.css.j2")
    return _secured(page, script, typeface.embedded_faces(page) + widgets + dark_drawings(page) * dark)


def for_print(report: Report, front: PageOne) -> str:
    return _filled(report, front, Glossary([]), printing=True)


def _filled(report: Report, front: PageOne, glossary: Glossary, **values: Any) -> str:
    result = report.context.result
    values |= {"front": front, "sections": report.sections, "glossary": glossary, **_look(report)}
    if result.report.templates:
        values["result"] = result.model_dump(mode="json")  # plain data: a template must reach no method
    page = printable(
        fill(result.report.templates, {**values, "least_width": least_width, "on_dark": on_dark, "shapes": SHAPES})
    )
    return _relinked(page, report) if result.report.templates else page


def _relinked(page: str, report: Report) -> str:
    """A house template may leave out the place that a link leads to. The link then leads to its section."""
    ids = set(re.findall(r"""\bid=["']?([\w-]+)""", page))
    homes = {anchor: section.name for section in report.sections for anchor in section.anchors}

    def living(link: re.Match[str]) -> str:
        choices = (link[1], homes.get(link[1]), "summary")
        return f' href="#{next((each for each in choices if each in ids), link[1])}"'

    return re.sub(r' href="#([\w-]+)"', living, page)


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


def _secured(body: str, script: str, styles: str) -> str:
    """Adds the styles, and a policy that no template can lift: nothing is loaded, and only our script runs."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "base-uri 'none'; form-action 'none'"
    )
    opening = '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    rest = f"<style>\n{styles}</style>\n{body.removeprefix(opening)}"
    return f'{opening}<meta http-equiv="Content-Security-Policy" content="{policy}">\n{rest}\n'
