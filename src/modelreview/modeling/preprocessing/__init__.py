"""From a frame of features to the matrix that an estimator takes."""
