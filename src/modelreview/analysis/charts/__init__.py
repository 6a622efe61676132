"""The data behind the charts."""
