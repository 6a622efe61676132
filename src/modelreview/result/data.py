"""What was read."""

from modelreview.core.names import ColumnKind
from modelreview.result.base import Record


class SourceFile(Record):
    role: str  # data, test, labels, reference, or "training data of <model>"
    name: str  # never a folder or an address
    sha256: str
    rows: int
    read_as: str  # such as "CSV, semicolons, decimal commas, header on line 3"


class Dropped(Record):
    rows: int
    reason: str


class LeftOut(Record):
    column: str
    reason: str


class FeatureSummary(Record):
    kind: ColumnKind
    missing: int
    categories: int | None = None
    missing_weight: float | None = None  # with data.weight, the share of it in the rows with a gap


class DataSummary(Record):
    rows: int  # those that are used; with data.count, this and the other counts are of records
    rows_read: int
    features: list[str]
    target: str | None = None
    classes: list[str] | None = None
    positive: str | None = None
    sha256: str
    sources: list[SourceFile] = []
    columns: dict[str, FeatureSummary] = {}  # one for each feature
    roles: dict[str, str] = {}  # id, group, time, weight, count or split, to its column
    dropped: list[Dropped] = []
    left_out: list[LeftOut] = []
    unlabelled: int = 0  # rows with no target, which are also among `dropped`
    waiting: int = 0  # of the unlabelled rows, those too young to have an outcome
    outcome_days: int | None = None
    samples: dict[str, list[str]] = {}  # train, validation and test, to the split column's own names for them
    total_weight: float | None = None  # of the used rows, with data.weight
    unmatched_labels: int = 0  # rows of the labels file whose key is not in the data
    notes: list[str] = []  # whole sentences on anything else that reading did
