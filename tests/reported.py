"""A run's report as plain blocks, which needs no chart to be drawn."""

from modelreview.report.content.blocks import Table
from modelreview.report.content.outline import build_report
from modelreview.store.reading import read_result


def report_of(folder):
    return build_report(read_result(folder))


def words_of(report):
    """Everything that it says, in no readable form."""
    return repr([report.front, report.sections])


def tables_of(report):
    blocks = (block for section in report.sections for block in section.blocks if isinstance(block, Table))
    return {table.title: [[cell.text for cell in row] for row in table.rows] for table in blocks}
