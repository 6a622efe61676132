"""Two-sided 95% intervals. The kind of a metric's formula decides the method."""
