"""The rows that a user's model gets. A frame is passed on untouched; a file's cells take the model's own types."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from modelreview.core.arrays import Array, Bools
from modelreview.core.dataset import Dataset, Original, SideTable
from modelreview.core.wording import listing
from modelreview.modeling.predictors.interface import SIDES, Frame
from modelreview.modeling.predictors.introspection import Levels
from modelreview.spec.models import Form
from modelreview.spec.root import Spec

_TRUTH = {"true": True, "false": False}
# What pandas reads as a gap. A model that does not know one of these as a category most likely met it so.
_GAPS = {"", "#N/A", "#NA", "<NA>", "N/A", "n/a", "NA", "NULL", "null", "NaN", "nan", "None"}


class UnknownCodesError(ValueError):
    """The model knows a column's categories only by their numbers."""


def label_among(name: str, labels: Iterable[str]) -> str | None:
    """The label that `name` stands for, or None. LightGBM and ONNX put underscores for other signs."""
    listed = list(labels)
    for fold in (str, lambda text: re.sub(r"\W", "_", text.strip().casefold()).lstrip("_")):
        if len(found := [label for label in listed if fold(label) == fold(name)]) == 1:
            return found[0]
    return None


def original_of(side: Dataset | SideTable) -> Original:
    assert side.original is not None
    return side.original


def offered_columns(spec: Spec, dataset: Dataset) -> list[str]:
    """For a model that does not name its inputs: the stated features, or else every column without another role."""
    if spec.data.features is not None:
        return list(dataset.features)
    inputs = ("features", "categorical", "numeric", "text")
    taken = {spec.data.target or "target"} | {
        name
        for key, name in spec.named_columns()
        if key[0] in ("models", "split") or (key[0] == "data" and key[1] not in inputs)
    }
    original = original_of(dataset)
    labels = set(original.frame.columns)
    return [name for name, label in original.names.items() if name not in taken and label in labels]


def unchecked_note(dataset: Dataset, columns: Iterable[str]) -> list[str]:
    """A user's model may take columns that the review itself has no use for."""
    checked = {*dataset.features, *dataset.idle}
    others = [name for name in columns if name not in checked]
    return [f"It also takes {listing(others, 5)}, which the checks and drift leave out."] * bool(others)


def offered_frames(spec: Spec, dataset: Dataset) -> dict[str, Frame]:
    """Each table, for a user's estimator that is fitted here."""
    columns = dict.fromkeys(offered_columns(spec, dataset))
    sides = {"labelled": dataset} | {name: side for name in SIDES if (side := getattr(dataset, name))}
    frames = {name: user_frame(side, columns, {}, typed=True) for name, side in sides.items()}
    return {name: frame for name, frame in frames.items() if frame is not None and len(frame)}


def user_frame(
    side: Dataset | SideTable, columns: Mapping[str, Any], levels: Mapping[str, Levels], *, typed: bool
) -> Frame | None:
    """`columns` maps the dataset's names to the model's. None if the table lacks one.

    From a file, `typed` takes numbers and dates as the review reads them, and otherwise as pandas would.
    """
    original = original_of(side)
    if not columns.keys() <= original.names.keys():
        return None
    frame, labels = original.frame, [original.names[name] for name in columns]
    if original.from_user:
        if not set(labels) <= set(frame.columns):  # a level of its index
            frame = frame.reset_index()
        rows = frame if labels == list(frame.columns) else frame[labels]
        renamed = {old: new for old, new in zip(labels, columns.values(), strict=True) if new not in (None, str(old))}
        if isinstance(rows, pl.DataFrame):
            return rows.rename(renamed)
        return rows.rename(columns=renamed) if renamed else rows
    made = {}
    for (name, own), label in zip(columns.items(), labels, strict=True):
        if name in original.clashes:
            raise original.clashes[name]
        read = side.table.get_column(name, default=None)
        made[own or name] = _column(frame[label], read, levels.get(name), typed=typed)
    return pd.DataFrame(made)


def as_form(rows: Frame, form: Form) -> Any:
    if form == "frame":
        return rows
    matrix = rows.to_numpy()
    return sparse.csr_matrix(matrix) if form == "sparse" else matrix[:, 0] if form == "vector" else matrix


def _column(raw: pl.Series, read: pl.Series | None, levels: Levels | None, *, typed: bool) -> Any:
    if levels is None:
        if typed and read is not None and (read.dtype.is_numeric() or read.dtype.is_temporal()):
            raw = raw if raw.dtype.is_numeric() and raw.null_count() == read.null_count() else read
        if raw.dtype.is_numeric() or raw.dtype.is_temporal() or raw.dtype == pl.Boolean:
            return _whole(raw.to_numpy())
    codes, distinct = pd.factorize(raw.to_numpy() if raw.dtype.is_numeric() else raw.cast(pl.String).to_numpy())
    texts = [_text(value) for value in distinct]
    if levels is None:
        return _as_pandas_reads(texts, codes, is_category=read is not None and isinstance(read.dtype, pl.Enum))
    if levels.no_gaps:
        return pd.Series(np.array([*texts, ""], dtype=object)[codes], dtype=object)
    known = levels.known if levels.known is not None else _recovered(raw.name, texts, levels)
    values = _as_known(texts, known)
    if not levels.direct and not set(values) & set(known):  # a step of the user's makes the categories from others
        return _column(raw, read, None, typed=typed)
    column = np.array([*values, None if None in known else np.nan], dtype=object)[codes]
    if levels.as_category:
        return as_category(column, known)
    is_text = any(isinstance(value, str) for value in (*known, *values))
    return pd.Series(column, dtype=object) if is_text else pd.Series(column).infer_objects()


def other_spellings(texts: Iterable[str]) -> list[dict[str, str]]:
    """What a model that hashes its categories may have been shown, had these been read as truth values or numbers."""
    values = {text: value for text in texts if not isinstance(value := _value(text), str)}
    plain = {text: _text(value) for text, value in values.items()}
    named = {text: str(value) for text, value in values.items()}
    return [spelt for spelt in (plain, named) if any(text != other for text, other in spelt.items())]


def as_category(values: Any, known: list[Any]) -> Any:
    """A value that is not known becomes a gap."""
    categories = pd.Index(known)
    return pd.Categorical.from_codes(categories.get_indexer(np.asarray(values, dtype=object)), categories)


def _recovered(name: str, texts: list[str], levels: Levels) -> list[Any]:
    if levels.garbled:
        count, start = levels.garbled
        for known in (sorted(texts), sorted(set(texts) - _GAPS)):
            if len(known) == count and "".join(known).encode().startswith(start):
                return known
    raise UnknownCodesError(name)


def _whole(values: Any) -> Any:
    is_whole = values.dtype == np.float64 and (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return values.astype(np.int64) if is_whole else values


def _text(value: Any) -> str:
    return value if isinstance(value, str) else str(int(value)) if float(value).is_integer() else repr(float(value))


def _value(text: str) -> Any:
    """The truth value or the number that some text spells, or else the text."""
    try:
        return _TRUTH[text.casefold()] if text.casefold() in _TRUTH else float(text)
    except ValueError:
        return text


def _as_pandas_reads(texts: list[str], codes: Any, *, is_category: bool) -> Any:
    """But a code such as 01 keeps its spelling."""
    values = [np.nan if text in _GAPS else _value(text) for text in texts]
    is_code = is_category and any(text[:1] == "0" and text[1:2].isdigit() for text in texts)
    if is_code or any(isinstance(value, str) for value in values):
        return pd.Series(np.array([*texts, np.nan], dtype=object)[codes], dtype=object)
    return _whole(pd.Series(np.array([*values, np.nan], dtype=object)[codes]).infer_objects().to_numpy())


def _moment(text: str) -> str:
    return text.replace("T", " ")[:19].removesuffix(" 00:00:00")


def _as_known(texts: list[str], known: list[Any]) -> list[Any]:
    """An encoder that was fitted on the number 1 or on True would quietly take the text "1" or "True" as unknown."""
    words = {value for value in known if isinstance(value, str)}
    others = {value: value for value in known if value is not None and not isinstance(value, str)}
    # A reader may have parsed what the model knows as text.
    parsed = {_value(word): word for word in sorted(words, reverse=True)}
    parsed |= {_moment(word): word for word in words if word[4:5] == "-"}

    def one(text: str) -> Any:
        if text in words:
            return text
        if text in _GAPS:
            return None if None in known else np.nan
        value = _value(text)
        if value in others or not words:
            return others.get(value, value)
        is_parsed = not isinstance(value, str) and text.casefold() in (*_TRUTH, np.isfinite(value) and _text(value))
        if is_parsed or text.endswith(".000000"):
            return parsed.get(value if is_parsed else _moment(text), text)
        return text

    return [one(text) for text in texts]


def unknown_values(column: Any, known: list[Any], *, from_user: bool) -> Bools:
    """Which rows of a column, as it came, hold a value that the model does not know."""
    if not from_user and not column.dtype.is_numeric():
        column = column.cast(pl.String)
    codes, distinct = pd.factorize(column.to_numpy())
    values, listed = distinct if from_user else _as_known([_text(value) for value in distinct], known), set(known)
    return np.array([*(not pd.isna(value) and value not in listed for value in values), False])[codes]


def placed(original: Original, columns: Sequence[str], unplaced: list[Levels]) -> dict[str, Levels]:
    """Lists of categories, in their columns' order, each with the column that holds it. Empty if that leaves doubt."""

    def holders(names: Iterator[str], lists: list[Levels]) -> list[str | None]:
        def holds(name: str, known: Any) -> bool:
            return bool(unknown_values(original.frame[original.names[name]], known, from_user=False).mean() < 0.5)

        return [next((name for name in names if holds(name, levels.known)), None) for levels in lists]

    if original.from_user:  # its own types say
        return {}
    first, last = holders(iter(columns), unplaced), holders(reversed(columns), unplaced[::-1])[::-1]
    return {name: levels for name, levels in zip(first, unplaced, strict=True) if name} if first == last else {}


def own_labels(spec: Spec, dataset: Dataset) -> Array | None:
    """Each class as the caller's frame has it, where that is text."""
    original = dataset.original
    if not original or not original.from_user or not dataset.classes or spec.data.target not in original.names:
        return None
    first = original.frame[original.names[str(spec.data.target)]].head(1).to_list()
    return np.array(dataset.classes) if first and isinstance(first[0], str) else None
