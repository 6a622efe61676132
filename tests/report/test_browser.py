"""The HTML in Chromium, opened from a file: on a laptop with a mouse and keys, and on a phone with a finger."""

import json
import os
import re
import shutil
from datetime import date

import pytest
from helpers import program
from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from modelreview.core.estimate import Estimate
from modelreview.core.wording import SHARE
from modelreview.report import notebook_html
from modelreview.report.content.outline import build_report
from modelreview.report.formats.history import HistoryRow, index_page

LAPTOP, PHONE, SMALLEST = (1280, 800), (390, 720), (320, 568)
both_sizes = pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    driver = program("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}", *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def show(browser, page, size=LAPTOP, scripts=True, scheme="light"):
    phone = size[0] < 700
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": phone}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
    preference = {"name": "prefers-color-scheme", "value": scheme}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [preference]})
    browser.get((page.folder / "report.html" if hasattr(page, "folder") else page).as_uri())


def seen(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
    return browser.execute_script(script, selector)


def box(browser, element):
    return browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)


def on_screen(browser, element):
    place = box(browser, element)
    return place["top"] >= 0 and place["bottom"] <= browser.execute_script("return innerHeight")


def point_at(browser, element, click=True):
    """With a finger where there is one."""
    if not on_screen(browser, element):
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    if browser.execute_script("return navigator.maxTouchPoints"):
        place = box(browser, element)
        middle = {"x": place["x"] + place["width"] / 2, "y": place["y"] + place["height"] / 2}
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [middle]})
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        moved = ActionChains(browser, duration=0).move_to_element(element)
        (moved.click() if click else moved).perform()
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def clipped(browser):
    """What passes the screen's edge or its own cell's, or is a number broken over two lines."""
    return browser.execute_script("""
        const faults = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
        const width = document.documentElement.clientWidth, range = document.createRange();
        if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
        for (let text; (text = texts.nextNode()); ) {
          range.selectNode(text);
          const own = range.getBoundingClientRect(), cell = text.parentElement.closest("td, th");
          const right = Math.min(width, cell?.getBoundingClientRect().right ?? width);
          const broken = /^\\s*[−\\d.,%]+\\s*$/.test(text.data) && range.getClientRects().length > 1;
          const outside = own.left < 0 || own.right > right + 1;
          if (text.data.trim() && own.width && (outside || broken)) faults.push(text.data);
        }
        return faults;
    """)


@pytest.mark.parametrize("size", [SMALLEST, PHONE, (720, 900), LAPTOP], ids=str)
def test_no_error_no_request_and_nothing_clipped(browser, audit, awkward, size):
    for written in (audit, awkward):
        show(browser, written, size)
        assert clipped(browser) == []
        assert browser.get_log("browser") == []
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        addresses = {each["request"]["url"] for each in sent if each["documentURL"] == browser.current_url}
        assert {address for address in addresses if not address.startswith("data:")} == {browser.current_url}


def test_no_label_leaves_its_chart_or_touches_another(browser, audit, awkward):
    faults = """
        const faults = [];
        for (const chart of document.querySelectorAll("svg.chart")) {
          const frame = chart.getBoundingClientRect(), seen = [];
          for (const label of chart.querySelectorAll("text")) {
            const box = label.getBoundingClientRect();
            const outside = Math.max(
              frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
            const touches = seen.some(other => Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1
              && Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 3);
            if (outside > 1.5 || touches) faults.push(label.textContent);
            seen.push(box);
          }
        }
        return faults;
    """
    for written in (audit, awkward):
        show(browser, written)
        assert browser.execute_script(faults) == []


@both_sizes
def test_the_first_screen_has_the_verdict_and_what_needs_attention(browser, audit, size):
    show(browser, audit, size)
    items = seen(browser, ".attention tr")
    assert len(items) > 1
    assert seen(browser, ".banner .light")[0].text == "Red"
    assert all(on_screen(browser, each) for each in (*seen(browser, ".banner"), *items))
    for link in (seen(browser, ".banner a")[0], *(item for item in items if "North" in item.text)):
        browser.execute_script("location.hash = 'top'")
        point_at(browser, link)
        (row,) = seen(browser, "tr.marked:target")
        assert row.text.startswith("North")
        assert on_screen(browser, row)


@both_sizes
def test_contents_glossary_and_the_way_back(browser, audit, size):
    def current():
        return browser.find_element("css selector", "nav [aria-current]").get_attribute("hash")

    show(browser, audit, size)
    for anchor in ("#slices", "#glossary"):
        for opener in seen(browser, "nav summary"):
            point_at(browser, opener)
        point_at(browser, seen(browser, f"nav a[href='{anchor}']")[0])
        assert current() == anchor
        assert not seen(browser, "details[open]")
    point_at(browser, seen(browser, "nav .top")[0])
    assert (browser.execute_script("return scrollY"), current()) == (0, "#summary")
    point_at(browser, next(term for term in seen(browser, ".term") if term.text == "Recall"))
    assert seen(browser, ":target")[0].text.startswith("Recall. ")


@both_sizes
def test_every_chart_gives_its_values_to_a_pointer_and_to_keys(browser, audit, size):
    def readout():
        (shown,) = seen(browser, ".readout:not(:empty)")
        place = box(browser, shown)
        assert place["left"] >= 0 and place["right"] <= size[0]
        return shown.text

    show(browser, audit, size)
    charts, given = seen(browser, "svg.chart"), []
    assert len(charts) == len(build_report(audit.result).charts) > 4
    for chart in charts:
        point_at(browser, chart, click=False)
        given.append(readout())
        browser.execute_script("arguments[0].focus()", chart)
        ActionChains(browser).send_keys(Keys.ARROW_RIGHT).perform()
        assert re.search(r"\d", readout())
        assert readout() != given[-1]
        ActionChains(browser).send_keys(Keys.ESCAPE).perform()
        assert not seen(browser, ".readout:not(:empty)")
    assert any(re.search(r"(?s)vendor.*False positive rate: [\d.]+%.*Threshold: 0\.\d", text) for text in given)


def test_on_a_phone_the_bars_names_have_a_line_each(browser, audit):
    show(browser, audit, PHONE)
    lines = browser.execute_script(
        """return [...document.querySelectorAll('.picture .name')].map(name => {
            const words = document.createRange();
            words.selectNodeContents(name);
            return words.getClientRects().length;
        })"""
    )
    assert set(lines) == {1}


def test_targets_suit_a_finger_and_tab_stops_do_something(browser, audit):
    show(browser, audit, PHONE)
    browser.execute_script("document.querySelector('details').open = true")
    targets = seen(browser, "nav a, summary, button, input, .why, .listed tr")
    assert min(box(browser, each)["height"] for each in targets) >= 44
    assert seen(browser, "[tabindex]") == seen(browser, "svg[data-values]")


@both_sizes
def test_the_slider_moves_resets_and_is_laid_out_as_the_matrix(browser, audit, loans, size):
    def outputs():
        return [output.text for output in seen(browser, ".slider output")]

    show(browser, audit, size)
    at_first = ["0.5", "700", "100", "50", "150", "75%", "60%", "0.350"]
    assert outputs() == at_first
    assert at_first[1:5] == [cell.text for cell in seen(browser, ".room .matrix .shaded")]
    assert "1,000 test loans" in seen(browser, ".slider")[0].text
    slider = browser.find_element("id", "threshold")
    mark, track = box(browser, seen(browser, ".chosen")[0]), box(browser, slider)
    slider.send_keys(Keys.ARROW_RIGHT * 20)
    flagged = [actual for actual, p in zip(loans["defaulted"], loans["p"], strict=True) if p >= 0.7]
    caught, false_alarms = flagged.count("yes"), flagged.count("no")
    assert outputs()[:5] == ["0.7", *map(str, (800 - false_alarms, false_alarms, 200 - caught, caught))]
    assert outputs()[-1] == f"{(5 * (200 - caught) + false_alarms) / 1000:.3f}"
    assert (mark["x"] + mark["width"] / 2 - track["x"]) / track["width"] == pytest.approx(0.5, abs=0.03)
    point_at(browser, seen(browser, ".slider button")[0])
    assert outputs() == at_first


def test_text_and_charts_can_be_read_in_the_dark(browser, audit):
    show(browser, audit, scheme="dark")
    faint = browser.execute_script("""
        const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
          .reduce((sum, c, at) => sum + c * [0.2126, 0.7152, 0.0722][at], 0.05);
        const ground = (each) => {
          const colour = getComputedStyle(each).backgroundColor;
          return colour === "rgba(0, 0, 0, 0)" ? ground(each.parentElement) : colour;
        };
        if (light(ground(document.body)) > 0.1) return ["the page is light"];
        return [...document.querySelectorAll("body *:not(script, title, .swatch)")]
          .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()))
          .filter((each) => {
            const ratio = light(getComputedStyle(each)[each.closest("svg") ? "fill" : "color"]) / light(ground(each));
            return Math.max(ratio, 1 / ratio) < 4.5;
          }).map((each) => each.textContent);
    """)
    assert faint == []


def test_it_links_to_its_pdf_and_history_only_where_they_lie(browser, audit, tmp_path):
    run = "2026-12-31T10-00-00.000Z"
    places = {
        f"{run}/report.html": [f"{run}/report.pdf", "index.html"],
        "latest.html": ["latest.pdf", "index.html"],
        "mailed/report.html": [],
    }
    for place, neighbours in places.items():
        (tmp_path / place).parent.mkdir(exist_ok=True)
        show(browser, shutil.copy(audit.folder / "report.html", tmp_path / place))
        links = [link.get_attribute("href") for link in seen(browser, ".beside a")]
        assert links == [(tmp_path / name).as_uri() for name in neighbours]


def test_the_history_fits_a_phone_and_gives_its_values(browser, tmp_path):
    rows = [
        HistoryRow(
            f"2026-0{month}-28T10-00-00.000Z",
            date(2026, month, 28),
            "fail",
            "A title " * 9,
            "a_long_name_" * 6,
            1_234_567,
            SHARE,
            Estimate(month / 10, month / 10 - 0.05, month / 10 + 0.05),
            comparable=True,
            notes=["A note. " * 20],
            files=["report.html", "report.pdf", "result.json"],
            light="red",
        )
        for month in range(1, 6)
    ]
    (tmp_path / "index.html").write_text(index_page(rows), encoding="utf-8")
    for size in (LAPTOP, (970, 700), SMALLEST):
        show(browser, tmp_path / "index.html", size)
        assert clipped(browser) == []
        point_at(browser, seen(browser, ".point rect")[1])
        assert [text.text for text in seen(browser, ".point text") if text.text] == [
            "28 February 2026: 20% (15% to 25%)"
        ]
    assert seen(browser, ".banner .light")[0].text == "Red"


def test_in_a_notebook_it_keeps_its_styles_and_its_links_to_itself(browser, audit, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8><h1>Notes</h1>{notebook_html(audit.result)}", "utf-8")
    show(browser, tmp_path / "notebook.html")
    assert seen(browser, "h1")[0].value_of_css_property("font-size") == "32px"
    browser.switch_to.frame(0)
    seen(browser, ".banner a")[0].send_keys(Keys.ENTER)
    assert seen(browser, "tr:target")[0].text.startswith("North")
    browser.switch_to.default_content()


@both_sizes
def test_it_reads_fully_without_scripts(browser, audit, size):
    show(browser, audit, size, scripts=False)
    assert not seen(browser, ".slider, [tabindex]")
    assert len(seen(browser, "svg.chart")) == len(build_report(audit.result).charts)
    assert browser.find_element("id", "sign_off").is_displayed()
