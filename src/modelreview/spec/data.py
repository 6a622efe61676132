"""The keys that say where the rows are and what their columns are for."""

from typing import Annotated, Literal

from pydantic import Field

from modelreview.spec.base import Count, Keys, SpecPath, Text


class Sql(Keys):
    url_env: Text
    """The environment variable that holds the SQLAlchemy address."""
    query: Text
    """The query; `:as_of` is bound to the review's date."""


class Reading(Keys):
    """How to read a file. Needed only where the file leaves doubt."""

    separator: Text | None = None
    """The character between fields, or `tab` or `space`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles `1,234` and `1.234`. The other mark then separates thousands."""
    percent: Literal["fraction", "points"] | None = None
    """How to read `12%`: as the fraction 0.12, or as 12 points."""
    units: list[Text] = []
    """Signs or words beside numbers that are to be dropped, such as kg."""
    encoding: Text | None = None
    """The text's encoding, when it is not UTF-8."""
    sheet: Text | None = None
    """The workbook's sheet."""
    skip_rows: Count | None = None
    """Lines above the header to pass over."""
    skip_after_header: Count | None = None
    """Rows below the header to pass over, such as a row of units."""
    skip_footer: Count | None = None
    """Rows at the end to pass over, such as totals. 0 says that the last row is a record."""
    date_format: Text | None = None
    """A strftime pattern, such as `%d/%m/%Y`, or `excel` for a spreadsheet's day numbers."""
    durations: Literal["seconds", "minutes", "hours"] | None = None
    """Read `25:30:00` and `1:05` as a number of these."""
    quotes: bool | None = None
    """False when a quotation mark is text like any other; true when a quoted value may hold whole lines."""
    header: bool = True
    """False when the first row is data."""
    columns: list[Text] | None = None
    """Names for the columns of a file without a header; by default `column_1`, `column_2`, ..."""
    missing: list[Text] = []
    """Further values that mean "missing", such as -200."""


class SideFile(Reading):
    """A second table. It is read as `data` is, but for the keys that it states and the rows to skip."""

    path: SpecPath | None = None
    """The file."""
    sql: Sql | None = None
    """A query, in place of `path`."""


class Labels(SideFile):
    key: Text
    """The column that both tables have."""


class Data(Reading):
    path: SpecPath | None = None
    """The file, a glob of files or a folder of Parquet parts, relative to the spec."""
    builtin: Literal["breast_cancer", "diabetes", "digits", "iris", "wine"] | None = None
    """One of scikit-learn's bundled sets, in place of `path`."""
    sql: Sql | None = None
    """A query, in place of `path`."""
    target: Text | None = None
    """The column to predict. A `builtin` set calls it `target`, which is then the default."""
    positive: Text | None = None
    """The class of interest. Optional only for 0/1, -1/1, false/true and no/yes."""
    classes: Annotated[list[Text], Field(min_length=2)] | None = None
    """Every class, where the rows may lack one, or one is spelt like a gap. Any other label is refused."""
    recode: dict[Text, Text] = {}
    """Other spellings of the target's labels, each with the label that it means."""
    features: list[Text] | None = None
    """The models' inputs, in this order. By default every usable column."""
    exclude: list[Text] = []
    """Columns that are not inputs."""
    categorical: list[Text] = []
    """Columns whose values are categories, though they look like numbers, dates, ids or free text."""
    numeric: list[Text] = []
    """Columns whose values are numbers, though they look like codes, ids or row counters."""
    text: list[Text] = []
    """Inputs that are free text, which models trained here take as TF-IDF features."""
    id: Text | None = None
    """The column that names a record."""
    labels: Labels | None = None
    """The table in which the target arrives."""
    group: Text | None = None
    """Rows that share a value here never cross a split."""
    time: Text | None = None
    """Every split tests on rows later than those it trains on."""
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    """With `time`: give the figures for each period."""
    outcome_days: Count | None = None
    """With `time`: a row that is younger than this on the review's date has no outcome yet, whatever it says."""
    weight: Text | None = None
    """The column of row weights."""
    count: Text | None = None
    """The column that says how many identical records a row stands for."""
