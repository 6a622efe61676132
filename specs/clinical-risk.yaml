# A risk model developed on all the patients. With no test set, the figures are those of the out-of-fold predictions.
title: Risk of readmission within 30 days
task: classification
about:
  objective: Find the patients who should get a follow-up call after their discharge.
  context: A nurse calls those whose risk is 15% or more.
  metric_rationale: The AUC is the usual measure of discrimination; calibration and net benefit stand beside it.
  data_origin: Synthetic hospital stays, made for this example. No row describes a real person.
  limitations: This is an internal validation. The model has not been tried in another hospital.
  owner: Clinical research unit
  rows_are: patients
  reviewers: [Statistician, Clinical lead]

data:
  path: data/admissions.csv
  target: readmitted
split: {test: 0}
cv: {folds: 10}

models:
  logistic: {type: logistic_regression}
metrics: [sensitivity, specificity, ppv, npv, calibration_slope]
threshold: 0.15

slices: [sex, {column: age, at: [50, 65, 80]}]
diagnostics: {decision_curve: true, inputs_by_outcome: true}
