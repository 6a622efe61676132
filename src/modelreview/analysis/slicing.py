from modelreview.analysis.slices.slicing import slice_problems

__all__ = ["slice_problems"]
