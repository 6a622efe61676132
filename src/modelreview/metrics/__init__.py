"""What can be measured. Each formula is written once, for the estimate, folds, slices and resamples alike."""
