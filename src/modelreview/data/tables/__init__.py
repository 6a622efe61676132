"""The tables that a spec names, and the columns that it needs of each, before any is typed."""
