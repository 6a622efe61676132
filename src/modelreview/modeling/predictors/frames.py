"""New rows from a predictor's frame, with each column's type kept."""

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.modeling.predictors.interface import Frame


def mixed_rows(frame: Frame, rows: Ints, columns: Ints, donors: Ints) -> Frame:
    """Each of `rows`, with its value in one column (a position, or -1 for none) taken from a donor row."""
    mixed = frame.take(rows).reset_index(drop=True)
    for at in np.unique(columns[columns >= 0]).tolist():
        mixed.isetitem(at, frame.iloc[:, at].take(np.where(columns == at, donors, rows)).reset_index(drop=True))
    return mixed
