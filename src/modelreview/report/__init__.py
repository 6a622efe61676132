"""The report, as a function of a result. Chart and PDF libraries are imported only when they are needed."""

from modelreview.report.branding import presentation
from modelreview.report.documents import check_can_render, notebook_html, write_documents
from modelreview.report.engines import engines_of, warm_up

__all__ = ["check_can_render", "engines_of", "notebook_html", "presentation", "warm_up", "write_documents"]
