import io
import json
import os
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from helpers import command, program
from pypdf import PdfReader
from ruamel.yaml import YAML

from modelreview.core.errors import ReviewError
from modelreview.report.content.outline import build_report
from modelreview.report.formats import system, typesetter


def test_it_is_valid_pdf_a_3a(audit, awkward):
    checked = subprocess.run(
        [program("verapdf"), "--flavour", "3a", "--format", "text", audit.pdf, awkward.pdf],
        capture_output=True,
        text=True,
    )
    assert [line.split()[0] for line in checked.stdout.splitlines()] == ["PASS", "PASS"], checked.stdout


def test_it_has_bookmarks_running_heads_and_its_sources(audit):
    reader = PdfReader(audit.pdf)
    titles = [item.title for item in reader.outline if not isinstance(item, list)]
    assert titles[0] == "Loan default model"
    assert titles[-1].endswith("Record")
    assert json.loads(reader.attachments["result.json"][0]) == json.loads(audit.result.to_json())
    assert YAML(typ="safe").load(reader.attachments["spec.yaml"][0]) == audit.result.record.spec
    for number, page in enumerate(audit.pages, start=1):
        assert page.startswith("Loan default model Confidential")
        assert page.endswith(f"Page {number} of {len(audit.pages)}")


def test_the_contents_give_the_right_pages(audit):
    contents = " ".join(audit.pages[:2]).partition("Contents")[2]
    for heading in (f"{section.number} {section.title}" for section in build_report(audit.result).sections):
        number = int(contents.partition(f"{heading} ")[2].split()[0])
        assert heading in audit.pages[number - 1].rpartition("Contents")[2]


def test_charts_are_vectors_with_text(audit):
    assert not any(page.images for page in PdfReader(audit.pdf).pages)
    assert "Predicted probability" in " ".join(audit.pages)


def test_paper(audit, awkward):
    sizes = [[round(side) for side in PdfReader(each.pdf).pages[0].mediabox[2:]] for each in (audit, awkward)]
    assert sizes == [[595, 842], [612, 792]]


def test_no_word_passes_the_margin_and_no_page_ends_a_third_empty(audit, awkward):
    for written in (audit, awkward):
        boxes = subprocess.run(
            [program("pdftotext"), "-bbox", written.pdf, "-"], capture_output=True, check=True
        ).stdout
        pages = ElementTree.fromstring(boxes).findall(".//{*}page")
        for page in pages:
            width, height = float(page.get("width")), float(page.get("height"))
            margin = (width - 170 / 25.4 * 72) / 2 - 1
            assert all(margin < float(word.get("xMin")) and float(word.get("xMax")) < width - margin for word in page)
            lowest = max(bottom for word in page if (bottom := float(word.get("yMax"))) < height - 50)
            assert lowest > 2 / 3 * height or page in (pages[0], pages[-1])


def test_the_last_column_of_a_wide_table_is_there(awkward):
    assert awkward.result.worst_errors.columns[-1] in " ".join(awkward.pages).partition("The worst errors")[2]


def test_labels_in_other_scripts_leave_the_chart_in_place(awkward):
    page = next(page for page in awkward.pages if "of each model" in page)
    assert "{{ 7*7 }}" in page.partition("of each model")[2]
    assert "0.8" in page.partition("of each model")[2]


def test_a_missing_glyph_is_told_with_the_font_to_install(awkward):
    (warning,) = awkward.warnings
    assert "U+11F04" in warning
    assert "Install the font Noto Sans" in warning
    assert "fonts-noto-cjk" in system.missing_glyphs_message("東")


def test_the_page_is_the_same_whether_a_worker_fills_it_or_only_draws_for_it(audit, tmp_path):
    for formats in ("html", "html,figures"):
        done = command("render", audit.result.folder, "--out", tmp_path / formats, "--format", formats)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "html/report.html").read_bytes() == (tmp_path / "html,figures/report.html").read_bytes()


def test_the_same_result_gives_the_same_bytes_without_scikit_learn(audit, tmp_path):
    (tmp_path / "sklearn.py").write_text("raise ImportError('a report must not need scikit-learn')")
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "PYTHONHASHSEED": "7",
        "TZ": "Asia/Tokyo",
    }
    formats = ["--format", "html,pdf,md,xlsx,junit,docx,figures"]
    command = [sys.executable, "-m", "modelreview", "render", audit.result.folder, "--out", tmp_path / "again"]
    subprocess.run([*command, *formats], env=environment, check=True, capture_output=True)
    for path in audit.folder.rglob("*.*"):
        assert (tmp_path / "again" / path.relative_to(audit.folder)).read_bytes() == path.read_bytes(), path.name


def test_a_picture_that_cannot_be_drawn_fails_the_run(audit, tmp_path):
    (tmp_path / "other.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    page = f'<html lang="en"><title>a</title><img alt="a" src="{(tmp_path / "other.svg").as_uri()}">'
    with pytest.raises(ReviewError, match="could not be drawn"):
        typesetter.typeset(page, {}, audit.result.record.created)


def test_without_pango_the_install_line_comes_first_and_html_works(monkeypatch):
    from modelreview.report import check_can_render

    def absent(*_):
        raise OSError("cannot load library")

    monkeypatch.setattr(system.ctypes, "CDLL", absent)
    monkeypatch.setattr(system.importlib, "import_module", absent)
    monkeypatch.setattr(system.platform, "freedesktop_os_release", lambda: {"ID": "ubuntu", "ID_LIKE": "debian"})
    monkeypatch.setattr(system.sys, "platform", "linux")
    check_can_render(["html"])
    with pytest.raises(ReviewError, match=r"(?s)apt install libpango.*--format html"):
        check_can_render(["html", "pdf"])
    monkeypatch.setattr(system.sys, "platform", "darwin")
    assert "DYLD_FALLBACK_LIBRARY_PATH" in str(system.no_pango())


def test_a_chart_stays_with_its_text_and_a_short_table_whole(audit):
    def page_of(text):
        return next(number for number, page in enumerate(audit.pages) if " ".join(text.split())[:45] in page)

    for section in build_report(audit.result).sections:
        for before, block in pairwise(section.blocks):
            if block.kind == "chart" and before.kind in ("text", "heading"):
                assert page_of(before.text) == page_of(f"Figure {block.number} ")
            if block.kind == "table" and len(block.rows) <= 5:
                after_title = audit.pages[page_of(f"Table {block.number} ")].partition(f"Table {block.number} ")[2]
                assert block.rows[-1][0].text.split()[0] in after_title


def test_a_page_that_would_end_early_shares_out_its_room(audit):
    blocks = "".join(f'<div id="free-{n}" style="height:190px">Block</div>' for n in range(3))
    tall = '<div id="free-9" style="height:500px;break-inside:avoid">Chart</div>'
    page = f'<html lang="en"><title>a</title><p style="break-after:page">One</p>{blocks}<p id="block-4">End</p>{tall}'
    pages = PdfReader(io.BytesIO(typesetter.typeset(page, {}, audit.result.record.created)[0]))
    assert len(pages.pages) == 3
    assert pages.named_destinations["block-4"].top < 842 / 3 + 14
