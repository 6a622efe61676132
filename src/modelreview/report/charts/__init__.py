"""Kinds of chart that need more than a few marks, or that several sections share."""
