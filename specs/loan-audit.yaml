# An audit of predictions that already exist: nothing is trained, and every row is a test row.
title: Vendor default model
task: classification
about:
  objective: Decide whether the vendor's model may replace the bureau score for flagging loans that will default.
  context: A flagged loan goes to an underwriter. The others are approved without one.
  metric_rationale: Underwriters work down a ranked list, so the order of the scores matters most.
  data_origin: Synthetic loans, made for this example. No row describes a real person.
  limitations: Only approved loans have an outcome, so the review says nothing about refused applicants.
  owner: Retail credit
  rows_are: loans
  reviewers: [Model risk, Head of credit]

data:
  path: data/scored-loans.csv
  target: defaulted
  id: loan_id

models:
  vendor: {probability: p_default, threshold: 0.2}
  bureau: {score: bureau_points, higher_is: negative, threshold: 655}
select: vendor

slices: [region, age, sex]

gates:
  - {metric: roc_auc, min: 0.80, confident: true}
  - {metric: roc_auc, beats: bureau}
  - {metric: recall, min: 0.55, each: region, beyond_chance: true}
  - {metric: fpr, max_gap: 0.05, between: sex, beyond_chance: true}
