"""Training the models that have a `type`: tuning each, selecting one, and fitting it for the test rows."""
