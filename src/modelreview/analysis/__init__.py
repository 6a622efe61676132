"""Figures, intervals, comparisons and checks, from predictions."""
