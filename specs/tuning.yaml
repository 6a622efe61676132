# Tuning: a grid that starts too small and grows, and an automatic one. The data comes with scikit-learn.
title: Tuning two models of diabetes progression
task: regression

about:
  rows_are: patients
  objective: Predict how far diabetes has progressed after one year, from ten measurements at the start.
  context: An example of tuning. The models are not meant for use on patients.
  metric_rationale: RMSE is in the target's own units, and counts large errors most.
  data_origin: The diabetes data of Efron, Hastie, Johnstone and Tibshirani, as bundled with scikit-learn.
  limitations: The score that picks a candidate flatters it a little. The test rows had no part in that choice.

data:
  builtin: diabetes

metric: rmse

models:
  svm:
    type: svm
    # Two parameters give a contour plot. The best C lies above this grid, so the search has to grow it.
    tune:
      C: {log: [0.1, 10], steps: 3}
      gamma: {log: [0.001, 1], steps: 4}
    search: {expand: 2}
  neighbours:
    type: knn
    # One parameter gives a validation curve: few neighbours overfit, and many underfit.
    params: {weights: uniform}
    tune: auto

diagnostics: {learning_curve: true}
