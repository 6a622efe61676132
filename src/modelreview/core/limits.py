"""Sizes past which a review is refused, and below which it keeps quiet."""

# A slice or category with fewer rows could identify a record, so no output names it or gives its figures.
SMALLEST_SHOWN = 10

MAX_DAYS_AHEAD = 31  # of a review's date, which may be the end of this month
MAX_SPEC_BYTES = 500_000
MAX_SPEC_DEPTH = 30
MAX_SPEC_VALUES = 200_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_SLICES = 2_000
MAX_CANDIDATES = 10_000
MAX_EXPANDED_BYTES = 4 * 1024**3
MAX_FITS = 1_000_000
MAX_LEAVE_ONE_OUT = 20_000
MAX_FOLDED_ROWS = 500_000_000  # rows times folds
