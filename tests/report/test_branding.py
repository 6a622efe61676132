import re
from importlib import import_module
from typing import get_args

import pytest

from modelreview.core.documents import Section
from modelreview.core.errors import InputError
from modelreview.report import presentation
from modelreview.report.charts.theme import readable
from modelreview.report.formats.templating import check_overrides
from modelreview.spec.loader import load_spec


@pytest.fixture
def branded(audit, write, tmp_path):
    """The audit's HTML under these keys of `report`, with only the named sections."""

    def html(files=(), **report):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        paths = {key: str(tmp_path / report[key]) for key in ("logo", "templates") if key in report}
        spec = {"task": "regression", "data": {"builtin": "diabetes"}, "models": {"m": {"type": "ridge"}}}
        look = presentation(load_spec({**spec, "report": {"sections": ["purpose"], **report, **paths}}).spec)[2]
        return write(audit.result.model_copy(update={"report": look}), "html").html

    return html


def test_sections_are_chosen_and_ordered_and_no_link_dangles(branded):
    html = branded(sections=["record", "tuning", "data"])
    assert html.index('<section id="record"') < html.index('<section id="data"')
    assert not any(f'"#{name}' in html or f'id="{name}' in html for name in ("tuning", "slices", "checks", "figures"))


def test_the_accent_is_used_and_a_pale_one_is_darkened(branded):
    assert "#7a1fa2" in branded(accent="#7a1fa2")
    assert readable("#ffff00") != "#ffff00"


def test_a_template_replaces_one_block_and_keeps_the_rest(branded):
    source = "{% block purpose %}<p>Ours: {{ result.selected }}</p>{{ super() }}{% endblock %}"
    html = branded(
        {
            "ours/report.html.j2": source + '{% block footer %}{% include "end.j2" %}{% endblock %}',
            "ours/end.j2": "The end",
        },
        templates="ours",
    )
    assert all(text in html for text in ("Ours: vendor", "Why this metric", "Fails 1 of 2", "The end"))


@pytest.mark.parametrize("name", get_args(Section))
def test_every_section_has_a_block_of_its_name(name):
    check_overrides({"report.html.j2": f"{{% block {name} %}}{{% endblock %}}"})
    assert import_module(f"modelreview.report.content.sections.{name}").TITLE


def test_a_link_leads_to_its_section_when_a_template_leaves_out_its_place(audit, write):
    templates = {"report.html.j2": "{% block slices %}Ours{% endblock %}{% block record %}Ours{% endblock %}"}
    look = audit.result.report.model_copy(update={"templates": templates, "sections": ["slices", "record"]})
    written = write(audit.result.model_copy(update={"report": look}), "html", "pdf")
    assert '<a class="page" href="#slices">' in written.html
    assert set(re.findall('href="#([^"]+)', written.html)) <= set(re.findall(' id="([^"]+)', written.html))
    assert "Slices Ours" in " ".join(written.pages)


def test_a_house_style_is_not_turned_dark(audit, branded):
    files = {"ours/report.html.j2": "{% block styles %}h1 { color: navy }{% endblock %}"}
    assert "prefers-color-scheme" in audit.html
    assert "prefers-color-scheme" not in branded(files, templates="ours")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{% block footer %}{% include "../beside.txt" %}{% endblock %}', "not a .j2 file in the folder"),
        ('{% block footer %}{% include "../" ~ "beside.txt" %}{% endblock %}', "not in the folder"),
        ("{% block footer %}{{ front.__class__ }}{% endblock %}", "sandbox forbids"),
        ('{% block footer %}{{ (front | attr("__class__")).mro() }}{% endblock %}', "unsafe"),
        ('{% block footer %}<img src="../beside.txt">{% endblock %}', "loads nothing"),
        ("<!-- ours -->\n{% block footer %}{% endblock %}", "text outside its blocks .'<!-- ours -->'."),
        ("{% block foter %}{% endblock %}", "Did you mean 'footer'"),
        ("{% block footer %}\n{{ 1 + }}{% endblock %}", "line 2"),
    ],
)
def test_a_template_that_reaches_out_or_is_wrong_is_refused(branded, source, message):
    with pytest.raises(InputError, match=message):
        branded({"beside.txt": "private", "ours/report.html.j2": source}, templates="ours")


def test_a_logo_is_embedded_unless_it_points_elsewhere(branded):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    assert 'src="data:image/svg+xml;base64,' in branded({"logo.svg": svg.format("<rect/>")}, logo="logo.svg")
    with pytest.raises(InputError, match="loads nothing"):
        branded({"logo.svg": svg.format('<image href="beside.png"/>')}, logo="logo.svg")
    with pytest.raises(InputError, match="not a PNG, JPEG or SVG"):
        branded({"logo.png": "words"}, logo="logo.png")
