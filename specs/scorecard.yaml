# A scorecard's yearly validation: grades, an out-of-time sample, fairness, and the validator's own decision.
# One grade fails its back-test, so the exit status is 1.
title: Personal loan scorecard
task: classification
about:
  model_id: PD-07
  version: "2.1"
  objective: Estimate each loan's probability of default within a year, for grading and for approval.
  context: An applicant is referred to an underwriter from a probability of 10%.
  metric_rationale: The Gini is what the credit committee follows from year to year.
  data_origin: Synthetic loans, made for this example. No row describes a real person.
  limitations: The review covers booked loans only.
  owner: Retail credit
  rows_are: loans
  reviewers: [Model validation, Head of credit risk]
  decision: conditional
  conclusion: The scorecard may stay in use while grade B is recalibrated.
  issues:
    - {text: Recalibrate grade B., severity: high, owner: Retail credit, due: 2030-06-30}
    - {text: Record every applicant's sex., severity: low, owner: Data office, due: 2025-03-31}

data:
  path: data/scorecard.csv
  target: defaulted
  time: opened
  period: quarter
split: {column: sample, train: [DEV], test: [OOT]}

models:
  scorecard: {probability: pd}
metric: gini
threshold: 0.1

grades: {column: rating, order: [AA, A, BBB, BB, B, CCC, CC]}
slices: [channel]
fairness: {columns: [sex, age_band], favourable: negative, reference: {sex: male, age_band: 30-59}}

gates:
  - {metric: gini, min: 0.40, warn: 0.45}
  - {backtest: jeffreys, min: 0.01}
  - {metric: impact_ratio, min: 0.8, each: sex}
  - {metric: impact_ratio, min: 0.8, each: age_band}
