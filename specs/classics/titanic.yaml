# The file is titanic.csv in https://github.com/datasciencedojo/datasets (891 passengers). Save it, then:
#   modelreview run specs/classics/titanic.yaml --data titanic.csv
title: Survival on the Titanic
task: classification

about:
  rows_are: passengers
  objective: Estimate each passenger's chance of surviving from their ticket, age, sex and family on board.
  data_origin: Kaggle's training part of Thomas Cason's passenger list.
  limitations: The crew is not included, and a fifth of the ages are unknown.

data:
  path: titanic.csv
  target: Survived
  features: [Pclass, Sex, Age, SibSp, Parch, Fare, Embarked]

metric: roc_auc

models:
  logistic: {type: logistic_regression}
  svm:
    type: svm
    tune:
      C: {log: [0.1, 100], steps: 4}
      gamma: {log: [0.001, 1], steps: 4}
    search: {expand: 2}
  forest:
    type: random_forest
    tune: {min_samples_leaf: [1, 2, 4, 8, 16]}

slices: [Sex, Pclass]
