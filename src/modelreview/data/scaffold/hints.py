"""What a column's name says about whether a model wrote it. The values have the last word."""

import re
from collections.abc import Sequence
from itertools import takewhile

from modelreview.core.labels import find_label
from modelreview.data.words import name_words

_OUTPUT = re.compile(
    r"\b(pred|preds|predict|predicted|predictions?|ypred|yhat|phat|[yp] hat|forecast|fitted|scored|logit|log odds|"
    r"decision (function|value|score)|prob|probs|proba|probabilit(y|ies)|propensity)\d*\b"
)
_PROBABILITY = re.compile(r"(?i)(p|pd)([_. (\[].*|\d*)|.*[_. ]pd")
_SCORE = re.compile(r"((model|y|raw|ml|anomaly|champion|challenger|new|old) )?scores?( \w+)?")
_MAYBE = re.compile(
    r"\b(score|scorecard|points|model|output|risk|confidence|likelihood|estimate|expected|label)s?\d*\b"
)
_BESIDE = re.compile(
    r"\b(lower|upper|low|high|lo|hi|lwr|upr|lcl|ucl|se|sd|std|stdev|var|variance|"
    r"resid|residuals?|err|error)\b"
)
_RATIO = re.compile(r"\b(rate|ratio|share|fraction|percent|pct|proportion|utili[sz]ation|ltv|dti)\b")
_EARLIER = re.compile(r"\b(previous|previously|prev|prior|past|last|lag|lagged|history|had|list|asking)\d*\b")
_LOGIT = re.compile(r"\b(logits?|log (odds|prob|proba))\d*\b")
_PERCENT = re.compile(r"\b(pct|percent|percentage)\b")
_OPPOSITE = re.compile(r"\b(good|no|non|not|negative|neg)\b")
_CHAMPION = re.compile(r"\b(champion|incumbent|production|prod|current|live)\b")
_CHALLENGER = re.compile(r"\b(challenger|candidate|benchmark|baseline)\d*\b")


def names_an_output(name: str) -> bool:
    return bool(_OUTPUT.search(name_words(name)))


def names_a_probability(name: str) -> bool:
    """Of a column that lies between 0 and 1. `p_default` does, and `pAKT` does not."""
    return names_a_score(name) or (bool(_PROBABILITY.fullmatch(name)) and "val" not in name.lower())


def names_a_score(name: str) -> bool:
    """Not `credit_score`, which is as often an input."""
    return names_an_output(name) or bool(_SCORE.fullmatch(name_words(name)))


def may_name_an_output(name: str) -> bool:
    return names_a_probability(name) or bool(_MAYBE.search(name_words(name)))


def names_an_error(name: str) -> bool:
    """Or an end of an interval."""
    return bool(_BESIDE.search(name_words(name)))


def names_a_ratio(name: str) -> bool:
    return bool(_RATIO.search(name_words(name)))


def names_an_input(name: str, target: str) -> bool:
    """An earlier value of the target: `previous_default`, `list_price`, or `G2` beside `G3`."""
    stem = target.rstrip("0123456789")
    is_in_series = stem != target and name.rstrip("0123456789") == stem
    return not may_name_an_output(name) and (is_in_series or bool(_EARLIER.search(name_words(name))))


def names_a_logit(name: str) -> bool:
    return bool(_LOGIT.search(name_words(name)))


def names_a_chance(name: str) -> bool:
    """As `names_a_probability`, but not `score` or `logit`."""
    return names_a_probability(name) and not names_a_logit(name) and "score" not in name_words(name).split()


def names_a_percentage(name: str) -> bool:
    return "%" in name or bool(_PERCENT.search(name_words(name)))


def names_the_opposite(name: str, target: str) -> bool:
    """`p_good` or `prob_no_churn`, unless the target is itself called so."""
    return bool(_OPPOSITE.search(name_words(name))) and not _OPPOSITE.search(name_words(target))


def standing(name: str) -> int:
    """Lowest for the model in use, and highest for one that is tried against it."""
    return bool(_CHALLENGER.search(name_words(name))) - bool(_CHAMPION.search(name_words(name)))


def class_in(name: str, classes: Sequence[str], target: str) -> str | None:
    """The one class that `P(churn=yes)`, `churn_yes_prob` or plain `yes` is named after."""
    if (at := find_label(name, classes)) is not None:
        return classes[at]
    # A number after other words, as in `score_1`, may as well count the models.
    words = name_words(re.sub(r"\.0+\b", "", name))
    stem = re.fullmatch(
        rf"(?:p|pred|prob|proba|probability)? ?(?:class|{re.escape(name_words(target))})? ?(\d+)", words
    )
    found = [
        label
        for label in classes
        if (stem and stem[1] == label) or (not label.isdigit() and f" {name_words(label)} " in f" {words} ")
    ]
    longest = [label for label in found if not any(label != other and label in other for other in found)]
    return longest[0] if len(longest) == 1 else None


def classes_in(names: Sequence[str], classes: Sequence[str], target: str) -> list[str] | None:
    """A class for each of the columns, if their names hold every one. What all the names share says nothing."""
    start = shared_length(names)
    end = shared_length([name[start:][::-1] for name in names])
    # The classes may themselves begin or end alike.
    for cut in ((first, last) for first in range(start, -1, -1) for last in range(end + 1)[::-1]):
        positions = [find_label(name[cut[0] : len(name) - cut[1]], classes) for name in names]
        if len(set(positions) - {None}) == len(classes):
            rest = (name[cut[0] : len(name) - cut[1]] for name in names)
            return [own if at is None else classes[at] for at, own in zip(positions, rest, strict=True)]
    found = [label for name in names if (label := class_in(name, classes, target))]
    return found if len(set(found)) == len(names) else None


def shared_length(names: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda signs: len(set(signs)) == 1, zip(*names, strict=False)))
