"""The target: its labels, its classes, and where they come from."""
