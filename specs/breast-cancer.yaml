# Two classes: a simple model against a strong one, with a threshold that misses few malignant tumours.
# The data comes with scikit-learn, so this runs offline.
title: Telling malignant tumours from benign
task: classification

about:
  rows_are: tumours
  objective: Flag breast tumours that are likely to be **malignant**, from measurements of their cells.
  context: An example of a model review. The model is not meant for use on patients.
  metric_rationale: >-
    ROC AUC compares the models whatever the threshold. A missed malignant tumour is far worse than a false alarm,
    so the threshold and one requirement are set on recall.
  data_origin: >-
    The Wisconsin Diagnostic Breast Cancer data, by Wolberg, Street and Mangasarian, as bundled with scikit-learn.
  limitations: |
    - All 569 samples come from one centre, in the early 1990s.
    - The test set is small, so the intervals are wide.
  reviewers: [Model owner, Independent validation]

data:
  builtin: breast_cancer
  target: target
  positive: malignant

split: {test: 0.3}
metric: roc_auc
threshold: {min_recall: 0.97}

models:
  logistic: {type: logistic_regression}
  forest: {type: random_forest}

gates:
  - {metric: roc_auc, min: 0.95}
  - {metric: recall, min: 0.85}
  - {metric: roc_auc, beats: baseline}
