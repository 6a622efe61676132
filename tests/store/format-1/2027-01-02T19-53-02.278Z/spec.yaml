# The spec as it ran, with --set and --data applied. Paths are relative to this file.
title: Stored review
task: classification
data:
  path: ../../scores.csv
  target: late
split:
  test: 0.5
cv:
  folds: 2
models:
  vendor:
    probability: p
  fitted:
    type: logistic_regression
    tune:
      C:
        - 0.01
        - 1
        - 100
select: vendor
slices:
  - region
gates:
  - metric: roc_auc
    min: 0.7
  - metric: roc_auc
    max_decline: 0.05
  - metric: roc_auc
    beats: baseline
  - metric: recall
    min: 0.5
    each: region
  - drift: psi
    max: 0.25
seed: 0
