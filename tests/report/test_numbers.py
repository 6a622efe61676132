from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelreview.core.estimate import Estimate
from modelreview.core.wording import PLAIN, SHARE, difference_text, exact_text, figure_text, point_text, short_dates
from modelreview.report.charts.axes import frame_of
from modelreview.report.charts.plot import Plot, Scale, span
from modelreview.report.content.cells import figure_cell, value_cell
from modelreview.report.content.columns import aligned
from modelreview.report.content.gate_words import observed_text
from modelreview.report.content.words import breadth, per_hundred, short_names
from modelreview.result.verdict import GateResult

SCORE = replace(SHARE, percent=False)


@pytest.mark.parametrize(
    ("figure", "info", "text"),
    [
        (Estimate(0.84123, 0.80211, 0.87654), SCORE, "0.84 (0.80 to 0.88)"),
        (Estimate(0.84123, 0.84011, 0.84236), SCORE, "0.8412 (0.8401 to 0.8424)"),
        (Estimate(0.7412, 0.70, 0.78), SHARE, "74% (70% to 78%)"),
        (Estimate(0.9996, 0.9, 1.0), SHARE, "99.96% (90.00% to 100.00%)"),
        (Estimate(126.4, 96.0, 171.0), PLAIN, "126 (96 to 171)"),
        (Estimate(-0.00001, -0.5, 0.5), PLAIN, "0.00 (−0.50 to 0.50)"),
        (Estimate(1.9234e-9, 1.7612e-9, 2.0987e-9), PLAIN, "1.92e−09 (1.76e−09 to 2.10e−09)"),
        (Estimate(2.87e-11, -1.9e-10, 2.5e-10), PLAIN, "3e−11 (−1.9e−10 to 2.5e−10)"),
        (Estimate(4.567e-15), PLAIN, "4.57e−15"),
        (Estimate(None, reason="no positives"), SHARE, "n/a"),
    ],
)
def test_digits_follow_the_interval(figure, info, text):
    assert figure_text(figure, info) == text


@given(st.floats(1, 9.99), st.integers(-30, -7), st.floats(0.001, 3))
def test_no_digit_of_a_tiny_figure_is_padding(size, power, width):
    value = size * 10.0**power
    text = point_text(Estimate(value, value * (1 - width), value * (1 + width)), PLAIN).replace("−", "-")
    digits, _, exponent = text.partition("e")
    assert abs(float(text) - value) <= 0.501 * 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_printed_threshold_is_the_threshold(value):
    assert float(exact_text(value).replace("−", "-")) == value


@given(st.lists(st.tuples(st.floats(0.02, 0.98), st.floats(0.001, 0.2)), min_size=2, max_size=8), st.booleans())
def test_digits_agree_down_a_column(figures, percent):
    info = SHARE if percent else SCORE
    rows = aligned([[figure_cell(Estimate(value, value - reach, value + reach), info)] for value, reach in figures], 15)
    assert len({len(cell.text.rstrip("%").partition(".")[2]) for (cell,) in rows}) == 1
    assert all(cell.note for (cell,) in rows)


def test_figures_of_very_different_sizes_keep_their_own_digits():
    rows = aligned([[value_cell(value, PLAIN)] for value in (0.00123, 45678.0)], 15)
    assert [cell.text for (cell,) in rows] == ["0.00123", "45,700"]


@given(st.lists(st.dates(date(2025, 12, 27), date(2026, 2, 2)), min_size=1, max_size=9))
def test_no_two_dates_on_an_axis_read_alike(days):
    assert len(set(short_dates(sorted(days)))) == len(days)


def test_shares_in_words():
    assert list(map(per_hundred, (0, 0.001, 0.744, 0.999, 1))) == [
        "none",
        "fewer than 1",
        "about 74",
        "more than 99",
        "all",
    ]
    assert [difference_text(gap, SHARE, 0) for gap in (0.01, 0.02)] == ["1 point", "2 points"]


@given(st.floats(1e-9, 0.2), st.sampled_from([-1, 1]))
def test_an_observed_value_is_never_rounded_across_its_limit(distance, side):
    gate = GateResult(status="pass", rule={"metric": "m", "min": 0.75}, observed=0.75 + side * distance)
    assert (float(observed_text(gate, {"m": SCORE})) - 0.75) * side > 0


@given(st.lists(st.text("abW東 ", min_size=1, max_size=90), min_size=1, max_size=12, unique=True))
def test_shortened_names_stay_apart(names):
    short = short_names(names, 20)
    assert len(set(short)) == len(names)
    assert all(breadth(name) <= 40 for name in short)


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e12))
def test_an_axis_has_distinct_labels_inside_its_range(start, length):
    low, high = span([start, start + length])
    axis = frame_of(Plot(Scale("x", (low, high)), Scale("y", (low, high))), 310).y
    assert len(set(axis.labels)) == len(axis.labels) > 1
    assert all(low - (high - low) / 1e3 <= tick <= high + (high - low) / 1e3 for tick in axis.ticks)


def test_a_cell_gives_ten_digits_in_billions_so_that_they_fit():
    cell = figure_cell(Estimate(2.934e11, 7.3e10, 1.379e12), PLAIN)
    assert (cell.text, cell.note) == ("293 billion", "73 billion to 1,379 billion")
    assert value_cell(-7.27e10, PLAIN).text == "−72.7 billion"
    assert value_cell(999e6, PLAIN).text == "999,000,000"
