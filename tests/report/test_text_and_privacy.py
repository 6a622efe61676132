"""Users' text stays text, and a report can be passed on."""

import re
import zipfile
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

from markdown_it import MarkdownIt

SCRIPT, TEMPLATE, STYLE, FORMULA = "<script>alert(1)</script>", "{{ 7*7 }}", "</style>", "=1+1"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)
        self.tags = Counter(tag for tag, _ in self.elements)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def sheets(written):
    """Each sheet's rows, by its title."""
    with zipfile.ZipFile(written.folder / "report.xlsx") as book:
        texts = [item.findtext("{*}t") for item in ElementTree.fromstring(book.read("xl/sharedStrings.xml"))]
        roots = [ElementTree.fromstring(book.read(name)) for name in book.namelist() if "worksheets/sheet" in name]
    assert not any(root.findall(".//{*}f") or root.findall(".//{*}hyperlink") for root in roots)

    def value(cell):
        return texts[int(cell.findtext("{*}v"))] if cell.get("t") == "s" else float(cell.findtext("{*}v"))

    tables = [[list(map(value, row)) for row in root.findall(".//{*}row")] for root in roots]
    return {rows[0][0]: rows[1:] for rows in tables}


def test_html_and_pdf(awkward):
    page = Page(awkward.html)
    assert (page.tags["script"], page.tags["style"], page.tags["img"]) == (1, 2, 1)
    for text in (SCRIPT, TEMPLATE, STYLE, FORMULA):
        assert text in page.text
        assert text in " ".join(awkward.pages)
    assert "<strong>Bold</strong> &lt;script&gt;" in awkward.html


def test_markdown(awkward):
    source = (awkward.folder / "report.md").read_text(encoding="utf-8")
    page = Page(MarkdownIt("commonmark").enable("table").render(source))
    assert not {"script", "img", "a"} & set(page.tags)
    assert f"{SCRIPT} {TEMPLATE} {STYLE}" in page.text
    assert page.text.partition("What needs attention")[0].count("Accuracy is at least") == 20


def test_markdown_is_page_one(audit):
    text = (audit.folder / "report.md").read_text(encoding="utf-8")
    assert "🔴 **Red** · **Verdict: fail. Fails 1 of 2 requirements.**" in text
    assert "| Recall | 75% | 69% to 80% |" in text
    assert "| ✗ Fail | Recall is at least 60% in each region | North: 25% |" in text


def test_junit(audit, awkward):
    assert ElementTree.parse(awkward.folder / "junit.xml").getroot().get("name") == awkward.result.title
    suite = ElementTree.parse(audit.folder / "junit.xml").find("testsuite")
    failed = [case.get("name") for case in suite if case.find("failure") is not None]
    assert suite.find("properties/property[@name='light']").get("value") == "red"
    assert failed == ["Recall is at least 60% in each region"]
    assert (suite.get("tests"), suite.get("failures")) == (str(2 + len(audit.result.checks)), "1")


def test_the_workbook_has_every_row_as_numbers_and_no_formula(audit, awkward):
    classes = sheets(awkward)["Figures for each class, weakest first"]
    assert {row[0] for row in classes[1:]} == set(awkward.result.data.classes) >= {FORMULA, SCRIPT}
    assert "28 more rows are left out" in awkward.html
    book, recall = sheets(audit), audit.result.model.test["recall"]
    assert book["Confusion matrix"][1:] == [["no", 700, 100, 800, 0.875], ["yes", 50, 150, 200, 0.75]]
    row = next(row for row in book["All figures"] if row[:3] == ["vendor", "test", "recall"])
    assert [round(value, 12) for value in row[3:6]] == [0.75, round(recall.low, 12), round(recall.high, 12)]


def test_ids_are_unique_and_every_link_lands(audit, awkward):
    for written in (audit, awkward):
        attributes = [attributes for _, attributes in Page(written.html).elements]
        ids = [each["id"] for each in attributes if "id" in each]
        assert len(ids) == len(set(ids))
        addresses = [each[key] for each in attributes for key in ("href", "src") if key in each]
        assert all(address.startswith("data:") or address.removeprefix("#") in ids for address in addresses)
        assert len(written.html.encode()) < 1_000_000


def test_no_record_rare_category_or_path_is_passed_on(audit, loans):
    documents = [
        re.sub(r"base64,[^)]+", "", audit.html),
        " ".join(audit.pages),
        audit.result.to_json(),
        repr(sheets(audit)),
        *((audit.folder / name).read_text(encoding="utf-8") for name in ("report.md", "junit.xml")),
    ]
    secrets = ["LOAN-0", "Tiny Hamlet", str(audit.result.folder.parent), *(f"{v:.3f}" for v in loans["income"][:200])]
    assert [secret for secret in secrets for document in documents if secret in document] == []
    assert "1 slice with fewer than 10 loans is not shown" in audit.html
