# A fraud model against the rules that it would replace, at the same number of alerts.
title: Card fraud alerts
task: classification
about:
  objective: Decide whether the model should replace the rules that raise fraud alerts.
  context: The analysts can look into one payment in 200.
  metric_rationale: With the number of alerts fixed, what matters is the share of fraud that they catch.
  data_origin: Synthetic payments, made for this example. No row is a real payment.
  limitations: Fraud that nobody reported counts as genuine.
  owner: Fraud operations
  rows_are: payments
  reviewers: [Model risk, Head of fraud]

data:
  path: data/payments.parquet
  target: outcome
  positive: fraud

models:
  detector: {probability: p_fraud}
  rules: {score: red_flags}
select: detector
metric: recall
threshold: {top: 0.005}

slices: [channel]

gates:
  - {metric: recall, beats: rules}
  - {metric: precision, min: 0.12, confident: true}
  - {metric: recall, min: 0.25, each: channel, beyond_chance: true}
