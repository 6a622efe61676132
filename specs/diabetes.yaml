# Regression. The data comes with scikit-learn, so this runs offline.
title: Diabetes, one year on
task: regression

about:
  rows_are: patients
  objective: Predict how far a patient's diabetes progresses in a year, from ten measurements taken at the start.
  context: An example of a regression review. The model is not meant for use on patients.
  metric_rationale: RMSE is in the target's own units, and weighs large misses most.
  data_origin: The diabetes data of Efron, Hastie, Johnstone and Tibshirani, as bundled with scikit-learn.
  limitations: The target is a score without a unit, and the study has only 442 patients.

data:
  builtin: diabetes
  target: target

split: {test: 0.3}
metric: rmse

models:
  ridge:
    type: ridge
    tune: {alpha: {log: [0.01, 10000], steps: 7}}
  forest:
    type: random_forest
    params: {min_samples_leaf: 5}

diagnostics: {learning_curve: true}

gates:
  - {metric: rmse, beats: baseline}
  - {metric: mae, max: 55}
