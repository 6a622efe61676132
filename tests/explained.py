"""The scenarios of benchmarks/explanations.py, and the blocks of a result's report."""

import runpy
from types import SimpleNamespace

from helpers import ROOT

from modelreview.report.content.outline import build_report

benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/explanations.py")))


def blocks_of(result):
    return [block for section in build_report(result).sections for block in section.blocks]
