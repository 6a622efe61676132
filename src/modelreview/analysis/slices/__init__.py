"""Figures for parts of the rows."""
