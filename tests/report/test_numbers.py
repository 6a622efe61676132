from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelreview.core.estimate import Estimate
from modelreview.core.wording import PLAIN, SHARE, difference_text, figure_text
from modelreview.report.charts.axes import frame_of
from modelreview.report.charts.plot import Plot, Scale, span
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
        (Estimate(None, reason="no positives"), SHARE, "n/a"),
    ],
)
def test_digits_follow_the_interval(figure, info, text):
    assert figure_text(figure, info) == text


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
