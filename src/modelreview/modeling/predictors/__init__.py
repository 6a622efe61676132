"""The kinds of model, each of which answers for a frame of rows."""
