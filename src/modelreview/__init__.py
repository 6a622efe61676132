"""Turn one YAML spec, or a model in memory, into a model-evaluation report."""

from modelreview.api import evaluate, run
from modelreview.core.errors import InputError, ReviewError
from modelreview.core.version import VERSION as __version__

__all__ = ["InputError", "ReviewError", "__version__", "evaluate", "run"]
