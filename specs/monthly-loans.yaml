# A scorecard in production, reviewed every month. The loans are synthetic. As it is, this reviews January.
# To play the year, from this file's folder:
#
#   python monthly-loans/make_loans.py reports/loans
#   for month in 01 02 03 04 05 06 07 08 09 10 11 12; do
#     modelreview run monthly-loans.yaml --data reports/loans/2025-$month.csv --as-of 2025-$month-28
#   done
#   modelreview history reports/monthly-loans
#
# The reviews pass until August. September's exits 1, and names the input that has shifted.
title: Monthly review of the loan scorecard
task: classification
about:
  objective: Confirm each month that the scorecard still ranks applicants by their risk of default.
  context: The scorecard is in production. An application that it rates at 20% or more goes to an underwriter.
  metric_rationale: The scorecard is used to rank applicants, and ROC AUC measures ranking at every cut-off.
  data_origin: Synthetic loans from `make_loans.py`. Each file holds the loans whose outcome became known that month.
  limitations: Declined applications have no outcome, so the review says nothing about them.
  owner: Retail credit
  rows_are: loans
  reviewers: [Model owner, Model risk]

data:
  path: monthly-loans/2025-01.csv
  target: defaulted
reference:
  path: monthly-loans/development.csv   # what the loans looked like when the scorecard was built

models:
  scorecard: {probability: p_default}
threshold: 0.2
slices: [region]

gates:
  - {metric: roc_auc, min: 0.70, warn: 0.75}
  - {metric: roc_auc, max_decline: 0.05, since: reference, beyond_chance: true}
  - {drift: psi, max: 0.25}
