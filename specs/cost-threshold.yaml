# A threshold that is chosen by what the two mistakes cost, beside the same model at 0.5.
title: Which loans should go to an underwriter?
task: classification

about:
  rows_are: loans
  objective: Flag the loans that will default, at the lowest cost of mistakes.
  context: A missed default costs five times as much as a needless review of a good loan.
  metric_rationale: The mean cost of a loan's outcome is what the lender pays, so it selects the model and its threshold.
  data_origin: Synthetic loans, made for this example. No row describes a real person.
  limitations: The costs are the same for every loan, whatever its size.

data:
  path: data/scored-loans.csv
  target: defaulted
  id: loan_id
  features: [bureau_points, age, region]

# The threshold is chosen on out-of-fold predictions, never on the test rows. Its costs add the metric `cost`.
threshold:
  costs: {false_negative: 5, false_positive: 1}
metric: cost
cv: {nested: true}  # each fold chooses its own threshold, so the cross-validated cost is not flattered

models:
  lowest_cost: {type: logistic_regression}
  at_one_half: {type: logistic_regression, threshold: 0.5}

gates:
  - {metric: cost, beats: baseline}
  - {metric: recall, min: 0.6}
