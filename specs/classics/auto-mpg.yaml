# The file is mpg.csv in https://github.com/mwaskom/seaborn-data (398 cars). Save it, then:
#   modelreview run specs/classics/auto-mpg.yaml --data mpg.csv
title: Miles per gallon, 1970 to 1982
task: regression

about:
  rows_are: cars
  objective: Predict a car's fuel economy from its engine, weight, year and origin.
  data_origin: Ross Quinlan's Auto MPG data, from the StatLib library.
  limitations: It says nothing about cars built since 1982.

data:
  path: auto-mpg.csv
  target: mpg
  categorical: [origin]
  exclude: [name]

metric: rmse

models:
  line: {type: linear_regression}
  curve:
    type: ridge
    tune:
      preprocess.polynomial: [1, 2, 3]
      alpha: {log: [0.01, 100], steps: 5}
  forest: {type: random_forest}

slices: [origin]
