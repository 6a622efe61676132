"""Page one: all that an executive reads."""
