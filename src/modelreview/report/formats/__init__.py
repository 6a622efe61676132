"""A module for each kind of document."""
