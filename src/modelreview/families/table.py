"""The model types that a spec can name. Importing this loads neither NumPy nor scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from modelreview.families import effort
from modelreview.families.effort import Guess


@dataclass(frozen=True)
class Estimator:
    """A family's estimator for one task."""

    path: str
    parameters: str  # their names in any supported scikit-learn, with spaces between
    auto: Mapping[str, list[Any]]  # what `tune: auto` tries


@dataclass(frozen=True)
class Family:
    name: str
    label: str
    description: str
    estimators: Mapping[str, Estimator]  # by task: classification, regression or clustering
    scale: bool = True  # whether numbers are standardised unless the spec says otherwise
    impute: bool = True  # false where the estimator has its own way with gaps
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where ours differ from scikit-learn's
    guess: Guess = effort.linear
    sharing: str | None = None  # the class in this package that lets its candidates share work
    most_rows: int | None = None  # for a method whose time or memory grows with the square of the rows
    consults_rows: bool = False  # whether each prediction goes through the training rows
    sparse: bool = False  # whether it takes a sparse matrix of very many columns in its stride
    native: bool = False  # whether it can split on sets of a category's values
    per_class: bool = False  # whether it fits as many models as there are classes
    by_row: bool = False  # whether it answers each row apart, in compiled code, so that threads can share the rows
    interpreted: bool = False  # whether a fit holds Python's lock so much that threads gain little

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(self.estimators)

    def parameters(self, task: str) -> tuple[str, ...]:
        return tuple(sorted(self.estimators[task].parameters.split())) if task in self.estimators else ()


def _pair(
    stem: str,
    parameters: str,
    auto: Mapping[str, list[Any]],
    *,
    classifier: str = "",
    regressor: str = "",
    criteria: bool = False,
) -> dict[str, Estimator]:
    """A classifier and a regressor that differ in a few parameters."""
    classifier_auto = {"criterion": ["gini", "entropy"], **auto} if criteria else auto
    return {
        "classification": Estimator(f"{stem}Classifier", f"{parameters} {classifier}", classifier_auto),
        "regression": Estimator(f"{stem}Regressor", f"{parameters} {regressor}", auto),
    }


_PENALTIES = [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
_CLUSTER_COUNTS = [2, 3, 4, 5, 6, 7, 8, 9, 10]
_RIDGE = "alpha copy_X fit_intercept max_iter positive random_state solver tol"
_SVM = "C cache_size coef0 degree gamma kernel max_iter shrinking tol verbose"
_SVM_AUTO: dict[str, list[Any]] = {"kernel": ["rbf", "linear"], "C": [0.1, 1.0, 10.0], "gamma": [0.001, 0.01, 0.1, 1.0]}
_TREE = (
    "ccp_alpha criterion max_depth max_features max_leaf_nodes min_impurity_decrease min_samples_leaf "
    "min_samples_split min_weight_fraction_leaf random_state"
)

_FAMILIES = [
    Family(
        "logistic_regression",
        "Logistic regression",
        "A weighted sum of the features, turned into a probability.",
        {
            "classification": Estimator(
                "sklearn.linear_model.LogisticRegression",
                "C alpha class_weight dual fit_intercept intercept_scaling l1_ratio max_iter multi_class n_jobs "
                "penalty random_state solver tol verbose warm_start",
                {"C": _PENALTIES},
            )
        },
        defaults={"max_iter": 1000},  # 100 steps often stop short of the optimum
        sparse=True,
        per_class=True,
    ),
    Family(
        "linear_regression",
        "Linear regression",
        "A weighted sum of the features, fitted by least squares.",
        {
            "regression": Estimator(
                "sklearn.linear_model.LinearRegression",
                "copy_X fit_intercept n_jobs positive tol",
                {"preprocess.polynomial": [1, 2]},
            )
        },
    ),
    Family(
        "ridge",
        "Ridge",
        "A linear model whose weights are shrunk towards zero.",
        {
            "classification": Estimator(
                "sklearn.linear_model.RidgeClassifier", f"{_RIDGE} class_weight", {"alpha": _PENALTIES}
            ),
            "regression": Estimator("sklearn.linear_model.Ridge", _RIDGE, {"alpha": _PENALTIES}),
        },
        sparse=True,
    ),
    Family(
        "lasso",
        "Lasso",
        "A linear model that sets the weights of weak features to zero.",
        {
            "regression": Estimator(
                "sklearn.linear_model.Lasso",
                "alpha copy_X fit_intercept max_iter positive precompute random_state selection tol warm_start",
                {"alpha": [0.0001, *_PENALTIES[:-1]]},
            )
        },
        sparse=True,
    ),
    Family(
        "knn",
        "Nearest neighbours",
        "Answers as the most similar training rows did.",
        _pair(
            "sklearn.neighbors.KNeighbors",
            "algorithm leaf_size metric metric_params n_jobs n_neighbors p weights",
            {"n_neighbors": [1, 3, 5, 9, 15, 25, 41, 65], "weights": ["uniform", "distance"]},
        ),
        guess=effort.pairwise,
        sharing="neighbours.Neighbours",
        consults_rows=True,
    ),
    Family(
        "decision_tree",
        "Decision tree",
        "A sequence of yes-or-no questions about the features.",
        _pair(
            "sklearn.tree.DecisionTree",
            f"{_TREE} categorical_features monotonic_cst splitter",
            {"max_depth": [1, 2, 4, 8, 16, None], "min_samples_split": [2, 8, 32, 128]},
            classifier="class_weight",
            criteria=True,
        ),
        scale=False,
        guess=effort.tree,
        sharing="tree.SmallNodes",
    ),
    Family(
        "svm",
        "Support vector machine",
        "A smooth boundary, or curve, that rests on the hardest training rows.",
        {
            "classification": Estimator(
                "sklearn.svm.SVC",
                f"{_SVM} break_ties class_weight decision_function_shape probability random_state",
                _SVM_AUTO,
            ),
            "regression": Estimator("sklearn.svm.SVR", f"{_SVM} epsilon", _SVM_AUTO),
        },
        guess=effort.svm,
        sharing="kernels.Kernel",
        by_row=True,
        most_rows=100_000,
        consults_rows=True,
    ),
    Family(
        "random_forest",
        "Random forest",
        "The average of many trees, each grown on a resample of the rows.",
        _pair(
            "sklearn.ensemble.RandomForest",
            f"{_TREE} bootstrap categorical_features max_samples monotonic_cst n_estimators n_jobs oob_score verbose "
            "warm_start",
            {"n_estimators": [50, 100, 200], "max_features": ["sqrt", 0.5, 1.0]},
            classifier="class_weight",
            criteria=True,
        ),
        scale=False,
        guess=effort.forest,
        sharing="forest.Forest",
        by_row=True,
    ),
    Family(
        "gradient_boosting",
        "Gradient boosting",
        "Small trees added one by one, each mending the errors of those before.",
        _pair(
            "sklearn.ensemble.GradientBoosting",
            f"{_TREE} init learning_rate loss n_estimators n_iter_no_change subsample tol validation_fraction "
            "verbose warm_start",
            {"n_estimators": [25, 50, 100, 200], "learning_rate": [0.03, 0.1, 0.3], "max_depth": [1, 3, 5]},
            regressor="alpha",
        ),
        scale=False,
        guess=effort.boosting,
        sharing="boosting.Stages",
        by_row=True,
        per_class=True,
    ),
    Family(
        "hist_gradient_boosting",
        "Histogram gradient boosting",
        "Gradient boosting on binned features, which is fast on many rows.",
        _pair(
            "sklearn.ensemble.HistGradientBoosting",
            "categorical_features early_stopping interaction_cst l2_regularization learning_rate loss max_bins "
            "max_depth max_features max_iter max_leaf_nodes min_samples_leaf monotonic_cst n_iter_no_change "
            "random_state scoring tol validation_fraction verbose warm_start",
            {"max_iter": [25, 50, 100, 200], "learning_rate": [0.03, 0.1, 0.3], "max_depth": [1, 3, None]},
            classifier="class_weight",
            regressor="quantile",
        ),
        scale=False,
        impute=False,
        guess=effort.binned_boosting,
        sharing="boosting.BinnedStages",
        by_row=True,
        native=True,
        interpreted=True,
        per_class=True,
    ),
    Family(
        "mlp",
        "Neural network",
        "Layers of weighted sums with bends between them.",
        _pair(
            "sklearn.neural_network.MLP",
            "activation alpha batch_size beta_1 beta_2 early_stopping epsilon hidden_layer_sizes learning_rate "
            "learning_rate_init max_fun max_iter momentum n_iter_no_change nesterovs_momentum power_t random_state "
            "shuffle solver tol validation_fraction verbose warm_start",
            {"hidden_layer_sizes": [[32], [64, 32]], "learning_rate_init": [0.001, 0.01], "alpha": [0.0001, 0.01, 1.0]},
            regressor="loss",
        ),
        guess=effort.network,
        interpreted=True,
    ),
    Family(
        "kernel_smoothing",
        "Kernel smoothing",
        "An average of the training rows in which nearer ones count more (Nadaraya-Watson).",
        _pair(
            "modelreview.families.smoothing.KernelSmoothing",
            "bandwidth",
            {"bandwidth": [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]},
        ),
        guess=effort.pairwise,
        sharing="smoothing.Bandwidths",
        most_rows=100_000,
        consults_rows=True,
    ),
    Family(
        "kmeans",
        "K-means",
        "Puts each row with the nearest of k centres.",
        {
            "clustering": Estimator(
                "sklearn.cluster.KMeans",
                "algorithm copy_x init max_iter n_clusters n_init random_state tol verbose",
                {"n_clusters": _CLUSTER_COUNTS},
            )
        },
        defaults={"n_init": 10},  # one start often misses the optimum
        guess=effort.centres,
    ),
    Family(
        "gaussian_mixture",
        "Gaussian mixture",
        "Describes the rows as overlapping bell-shaped clouds.",
        {
            "clustering": Estimator(
                "sklearn.mixture.GaussianMixture",
                "covariance_type init_params max_iter means_init n_components n_init precisions_init random_state "
                "reg_covar tol verbose verbose_interval warm_start weights_init",
                {"n_components": _CLUSTER_COUNTS},
            )
        },
        guess=effort.centres,
    ),
    Family(
        "agglomerative",
        "Agglomerative clustering",
        "Merges the closest groups of rows until k are left.",
        {
            "clustering": Estimator(
                "sklearn.cluster.AgglomerativeClustering",
                "compute_distances compute_full_tree connectivity distance_threshold linkage memory metric n_clusters",
                {"n_clusters": _CLUSTER_COUNTS},
            )
        },
        guess=effort.pairwise,
        sharing="hierarchy.Cuts",
        most_rows=20_000,
    ),
    Family(
        "dbscan",
        "DBSCAN",
        "Finds dense regions, and leaves the rows between them as noise.",
        {
            "clustering": Estimator(
                "sklearn.cluster.DBSCAN",
                "algorithm eps leaf_size metric metric_params min_samples n_jobs p",
                {"eps": [0.125, 0.25, 0.5, 1.0, 2.0, 4.0], "min_samples": [3, 5, 10, 20]},
            )
        },
        guess=effort.pairwise,
        most_rows=100_000,
    ),
]

FAMILIES: dict[str, Family] = {family.name: family for family in _FAMILIES}
