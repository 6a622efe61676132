"""Each bundled example's result and report, as they last stood. To renew them: pytest tests/snapshots --renew"""

import json
import re
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import ROOT

import modelreview

FOLDER = Path(__file__).parent
INLINE = {"a", "abbr", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup", "td", "th", "tspan"}


def leaves(value, path=""):
    """One entry a value, or a list of numbers, so that a change shows as a line with its place."""
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict) and "value" in value and not any(isinstance(v, dict | list) for v in value.values()):
        yield path, value
    elif isinstance(value, dict) and value:
        for name, item in value.items():
            yield from leaves(item, f"{path}.{name}" if path else name)
    else:
        yield path, value


def figures_of(result):
    stored = json.loads(result.to_json(), parse_float=lambda text: float(f"{float(text):.8g}"))
    del stored["record"]["created"], stored["record"]["versions"]
    return dict(leaves(stored))


def same(old, new):
    """Another processor sums in another order."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[name], new[name]) for name in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(same, old, new))
    return new == (pytest.approx(old, rel=1e-6, abs=1e-9) if isinstance(old, float) else old)


class Words(HTMLParser):
    def __init__(self):
        super().__init__()
        self.text = ""

    def handle_starttag(self, tag, attributes):
        self.text += " " if tag in INLINE else "\n"

    def handle_data(self, data):
        if self.cdata_elem is None:  # not a style or a script
            self.text += data.replace("\n", " ")


def text_of(result):
    words = Words()
    words.feed((result.folder / "report.html").read_text(encoding="utf-8"))
    text = re.sub(rf"[^\n]*{result.record.created:%H:%M}[^\n]*UTC", "(time)", words.text)
    for name, version in result.record.versions.items():
        text = re.sub(rf"{re.escape(name)}\s+{re.escape(version)}", f"{name} (version)", text, flags=re.IGNORECASE)
    return "".join(f"{' '.join(line.split())}\n" for line in text.splitlines() if line.strip())


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda spec: spec.stem)
def test_an_example_gives_what_it_gave(spec, tmp_path, request):
    result = modelreview.run(spec, out=tmp_path, formats=["html"], jobs=1, as_of=date(2025, 1, 28))
    figures, text = figures_of(result), text_of(result)
    figures_file, text_file = FOLDER / f"{spec.stem}.json", FOLDER / f"{spec.stem}.txt"
    if request.config.getoption("--renew"):
        lines = (f"{json.dumps(path)}: {json.dumps(value, ensure_ascii=False)}" for path, value in figures.items())
        figures_file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        text_file.write_text(text, encoding="utf-8")

    kept = json.loads(figures_file.read_text(encoding="utf-8"))
    pairs = {path: (kept.get(path, "absent"), figures.get(path, "absent")) for path in kept | figures}
    changed = {path: pair for path, pair in pairs.items() if not same(*pair)}
    assert changed == {}
    assert text.splitlines() == text_file.read_text(encoding="utf-8").splitlines()
