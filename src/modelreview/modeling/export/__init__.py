"""The selected model, for use after the review: as an estimator, and as files in the run's folder."""
