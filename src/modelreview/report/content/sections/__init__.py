"""A module for each section. Its `blocks` yields the prose, tables and charts, or nothing where it does not apply."""
