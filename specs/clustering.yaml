# Clustering, with the number of clusters tuned. The data comes with scikit-learn.
title: Kinds of wine, found from their chemistry
task: clustering

about:
  rows_are: wines
  objective: Find groups of similar wines from 13 chemical measurements.
  context: The grape of each wine is known. No model sees it, and the report says how well the clusters match it.
  metric_rationale: The silhouette needs no labels, and unlike inertia it does not simply favour more clusters.
  data_origin: The wine recognition data of Forina and others, as bundled with scikit-learn.
  limitations: The silhouette favours round clusters of similar size.

data:
  builtin: wine
  target: target  # only for the adjusted Rand index

metric: silhouette

models:
  kmeans:
    type: kmeans
    tune: {n_clusters: [2, 3, 4, 5, 6, 7, 8]}
  mixture:
    type: gaussian_mixture
    tune: {n_components: [2, 3, 4, 5]}
  hierarchy:
    type: agglomerative
    tune: auto
  density:
    type: dbscan
    tune: {eps: [1.8, 2.0, 2.2, 2.4], min_samples: [5, 10]}
