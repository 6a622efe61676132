"""Choosing parameters and thresholds, without the test rows."""
