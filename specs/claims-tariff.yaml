# Two tariffs on policies that mostly have no claim. The target is the cost for a year, and the weight is the exposure.
title: Proposed motor tariff
task: regression
about:
  objective: Decide whether the proposed tariff should replace the current one.
  context: The tariff gives the expected claim cost for a year, before expenses and margin.
  metric_rationale: The Tweedie deviance suits a cost that is mostly zero and sometimes large.
  data_origin: Synthetic policies, made for this example. No row describes a real person.
  limitations: Claims are taken as settled, with no allowance for their development.
  owner: Motor pricing
  rows_are: policies
  reviewers: [Pricing actuary, Actuarial function]

data:
  path: data/claims.csv
  target: claim_cost
  weight: exposure

models:
  proposed: {prediction: proposed}
  current: {prediction: current}
select: proposed
metric: tweedie_deviance
metrics: [{name: tweedie_deviance, power: 1.5}]

grades: 10
slices: [area, {column: driver_age, at: [30, 60]}]

gates:
  - {metric: actual_to_expected, min: 0.9, max: 1.1}
  - {metric: actual_to_expected, min: 0.8, max: 1.25, each: area, beyond_chance: true}
  - {metric: gini, beats: current}
