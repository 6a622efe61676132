# Three classes. The data comes with scikit-learn, so this runs offline.
title: Which grape is this wine made from?
task: classification

about:
  rows_are: wines
  objective: Name the cultivar of a wine from 13 chemical measurements.
  context: An example of a review with more than two classes.
  metric_rationale: No cultivar matters more than another, so the metric gives each the same weight.
  data_origin: The Wine data of Forina and others, from one region of Italy, as bundled with scikit-learn.
  limitations: With 178 wines in all, small differences between models cannot be measured.

data:
  builtin: wine
  target: target

split: {test: 0.35}
metric: f1_macro

models:
  logistic: {type: logistic_regression}
  tree:
    type: decision_tree
    tune: {max_depth: [1, 2, 3, 4, 6, 8]}

gates:
  - {metric: accuracy, min: 0.85}
  - {metric: f1_macro, beats: baseline}
