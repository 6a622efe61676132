"""report.docx, and the figures as files."""

import base64
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import docx
import pytest
from helpers import program
from PIL import Image
from pypdf import PdfReader

from modelreview.report.content.outline import build_report
from modelreview.report.content.rich import from_markdown

SCRIPT, TEMPLATE, STYLE, FORMULA = "<script>alert(1)</script>", "{{ 7*7 }}", "</style>", "=1+1"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def part(written, name="document"):
    with zipfile.ZipFile(written.folder / "report.docx") as archive:
        return ElementTree.fromstring(archive.read(f"word/{name}.xml"))


def styled(written, style):
    lines = (line for line in part(written).iter(f"{W}p") if line.find(f".//{W}pStyle[@{W}val='{style}']") is not None)
    return ["".join(text.text or "" for text in line.iter(f"{W}t")) for line in lines]


def test_word_has_the_same_sections_tables_and_figures_in_real_styles(audit):
    report, document = build_report(audit.result), docx.Document(audit.folder / "report.docx")
    assert styled(audit, "Heading1") == [f"{section.number}  {section.title}" for section in report.sections]
    assert styled(audit, "Verdict") == ["Red: Fails 1 of 2 requirements"]
    captions = [" ".join(caption.split()[:2]) for caption in styled(audit, "Caption")]
    assert captions == re.findall(r'class="number">((?:Table|Figure) \d+)', audit.html)
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert ["yes", "50", "150", "200", "75%"] in rows
    assert all(picture.get("descr") for picture in part(audit).findall(".//{*}docPr"))
    places = {mark.get(f"{W}name") for mark in part(audit).iter(f"{W}bookmarkStart")}
    assert set() < {link.get(f"{W}anchor") for link in part(audit).iter(f"{W}hyperlink")} <= places


def test_word_has_the_branding(awkward):
    document = docx.Document(awkward.folder / "report.docx")
    assert document.sections[0].page_width.inches == pytest.approx(8.5)
    assert document.sections[0].header.paragraphs[0].text.endswith(STYLE)
    assert f"#{document.styles['Heading 1'].font.color.rgb}".lower() == build_report(awkward.result).context.accent
    assert part(awkward).find(".//{*}docPr").get("descr") == "Logo"


def test_a_logo_in_svg_is_drawn_for_word_whatever_its_size(audit, write):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90000 30000"><path d="M0 0H90000V30000H0z"/></svg>'
    logo = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    look = audit.result.report.model_copy(update={"logo": logo, "sections": []})
    written = write(audit.result.model_copy(update={"report": look}), "docx")
    with zipfile.ZipFile(written.folder / "report.docx") as archive:
        drawn = Image.open(archive.open("word/media/image1.png"))
        assert (drawn.width, drawn.getpixel((300, 100))) == (600, (0, 0, 0, 255))


def test_users_text_stays_text_in_word(awkward):
    body = part(awkward)
    text = "".join(each.text or "" for each in body.iter(f"{W}t"))
    assert all(each in text for each in (SCRIPT, TEMPLATE, STYLE, FORMULA))
    assert {field.text.split()[0] for field in body.iter(f"{W}instrText")} == {"TOC", "SEQ"}
    with zipfile.ZipFile(awkward.folder / "report.docx") as archive:
        assert b"External" not in archive.read("word/_rels/document.xml.rels")


def test_libreoffice_turns_it_into_pages(audit, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converted = ["--headless", "--convert-to", "pdf", "--outdir", tmp_path, audit.folder / "report.docx"]
    subprocess.run([program("soffice"), profile, *converted], check=True, capture_output=True)
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages]
    assert "What needs attention" in pages[0]
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))


def test_markdown_keeps_its_lines_and_emphasis_without_html():
    text = from_markdown("**A** <b>c</b> [d](https://example.org)\n\n- e\n\n1. f\n\n| g | h |\n|-|-|\n| i | j |")
    assert text.splitlines() == ["A <b>c</b> d (https://example.org)", "• e", "1. f", "g | h", "i | j"]
    assert [span.text for span in text.spans if span.style == "bold" and span.text] == ["A", "g", "h"]


def test_each_figure_is_a_file_of_each_kind_with_its_title_and_legend(audit, awkward):
    for written in (audit, awkward):
        figures, files = build_report(written.result).figures, sorted((written.folder / "figures").glob("*.svg"))
        for figure, path in zip(figures, files, strict=True):
            assert re.fullmatch(r"\d\d[a-z0-9-]*", path.stem)
            picture = ElementTree.parse(path).getroot()
            assert not picture.findall(".//{*}script")
            texts = {text.text for text in picture.findall(".//{*}text")}
            assert {key.label for key in figure.legend if key.label.isprintable()} <= texts
            assert figure.title in texts or not figure.title.isprintable()
            with Image.open(path.with_suffix(".png")) as image:
                assert image.info["dpi"][0] >= 300
                assert image.width == pytest.approx(4 * float(picture.get("width")), abs=4)
                assert image.convert("L").getextrema()[0] < 60
