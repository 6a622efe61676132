"""Where the selected model fails, how it does before the labels come, and why a figure fell."""
