"""The HTML in Chromium, opened from a file."""

import json
import os

import pytest
from helpers import program
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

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


def show(browser, written, width=1280, scripts=True):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get((written.folder / "report.html").as_uri())


@pytest.mark.parametrize("width", [360, 1280])
def test_no_error_no_request_and_no_sideways_scroll(browser, audit, awkward, width):
    for written in (audit, awkward):
        show(browser, written, width)
        assert (
            browser.execute_script("const page = document.documentElement; return page.scrollWidth - page.clientWidth")
            == 0
        )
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


def test_the_slider_updates_the_matrix_and_the_cost(browser, audit, loans):
    def outputs():
        return [output.text for output in browser.find_elements("css selector", ".slider output")]

    show(browser, audit)
    assert outputs() == ["0.5", "150", "50", "100", "700", "75%", "60%", "0.350"]
    browser.find_element("id", "threshold").send_keys(Keys.ARROW_RIGHT * 20)
    flagged = [actual for actual, p in zip(loans["defaulted"], loans["p"], strict=True) if p >= 0.7]
    caught, false_alarms = flagged.count("yes"), flagged.count("no")
    assert outputs()[:5] == ["0.7", *map(str, (caught, 200 - caught, false_alarms, 800 - false_alarms))]
    assert outputs()[-1] == f"{(5 * (200 - caught) + false_alarms) / 1000:.3f}"


def test_it_reads_fully_without_scripts(browser, audit):
    show(browser, audit, scripts=False)
    assert not browser.find_element("css selector", ".slider").is_displayed()
    assert browser.find_element("css selector", "svg.chart").is_displayed()
    assert browser.find_element("id", "sign-off").is_displayed()
