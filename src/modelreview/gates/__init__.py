"""Requirements on a result, and the verdict that follows from them."""

from modelreview.gates.history import EarlierRun
from modelreview.gates.verdict import with_verdict, with_verdict_again

__all__ = ["EarlierRun", "with_verdict", "with_verdict_again"]
