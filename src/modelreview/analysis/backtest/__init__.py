"""Actual against expected: overall, and by grade, slice and period."""
