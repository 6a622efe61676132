import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelreview import InputError
from modelreview.core.limits import MAX_SPEC_BYTES
from modelreview.spec.loader import load_spec
from modelreview.spec.root import Spec

VALID = """\
task: classification
data: {path: loans.csv, target: y}
models:
  forest: {type: random_forest}
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, *overrides, **options):
        path = tmp_path / "review.yaml"
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return load_spec(path, overrides, **options).spec

    return loaded


@pytest.fixture
def faults(load, tmp_path):
    def told(text, *overrides):
        with pytest.raises(InputError) as raised:
            load(text, *overrides)
        return str(raised.value).replace(f"{tmp_path}/", "").splitlines()

    return told


def test_every_fault_is_told_at_once_with_its_line_and_a_guess(faults):
    assert faults("""\
        task: classification
        titel: Loans
        data: {path: loans.csv, target: y}
        metric: roc_acu
        models:
          forest:
            type: random_forrest
          tree:
            type: decision_tree
            params: {max_dept: 3}
        cv: {folds: many}
    """) == [
        "review.yaml:2: titel: there is no such key. Did you mean 'title'?",
        "review.yaml:4: metric: there is no metric 'roc_acu'. Did you mean 'roc_auc'?",
        "review.yaml:7: models.forest.type: there is no type 'random_forrest'. Did you mean 'random_forest'?",
        "review.yaml:10: models.tree.params.max_dept: decision_tree has no parameter 'max_dept'. "
        "Did you mean 'max_depth'?",
        "review.yaml:11: cv.folds: expected a whole number or 'loo', and found 'many'.",
    ]


@pytest.mark.parametrize(
    ("more", "key", "words"),
    [
        ("task: regression", "task", "repeated from line 1"),
        ("split: {test: 1.5}", "split.test", "less than or equal to 1"),
        ("split: {validation: 0.2}\ncv: {folds: 3}", "split.validation", "Keep one"),
        ("split: {test: 0.6, validation: 0.5}", "split", "no rows to train on"),
        ("split: {test: 0.2, column: part}", "split.column", "exclude each other"),
        ("split: {stratify: true}", "split.stratify", "no such key"),
        ("select: tree", "select", "no model 'tree'"),
        ("metric: rmse", "metric", "for regression"),
        ("threshold: {maximize: roc_auc}", "threshold.maximize", "same at every threshold"),
        ("threshold: {costs: {false_negatives: 5}}", "threshold.costs.false_negatives", "'false_negative'"),
        ("gates: [{metric: f1}]", "gates[0]", "is required"),
        ("gates: [{metric: f1, max_gap: 0.1}]", "gates[0].between", "is required"),
        ("gates: [{metric: f1, min: 0.1, since: first}]", "gates[0].since", "no effect"),
        ("gates: [{metric: f1, beats: forest}]", "gates[0].beats", "cannot beat itself"),
        ("gates: [{metric: f1, min: .nan}]", "gates[0].min", "finite"),
        ("metrics: [{name: gain, python: 'absent.py:gain'}]", "metrics[0].python", "no file"),
        ("report: {accent: blue}", "report.accent", "colour"),
        ("seed: true", "seed", "expected a number"),
        ("  baseline: {type: knn}", "models.baseline", "Rename"),
        ("  knn: {type: knn, search: {method: random}}", "models.knn.search", "no effect"),
        ("  svm: {type: svm, tune: {C: {log: [0, 1]}}}", "models.svm.tune.C.log", "above 0"),
        ("  vendor: {probability: p, params: {C: 1}}", "models.vendor.params", "no effect"),
    ],
)
def test_a_fault_names_its_key(faults, more, key, words):
    (fault,) = faults(f"{VALID}{more}\n")
    assert fault.startswith("review.yaml:5: " + key + ": ")
    assert words in fault


def test_text_keeps_its_spelling_and_numbers_are_numbers(load):
    spec = load("""\
        task: classification
        data: {path: a.csv, target: 2020, positive: no, exclude: [007, 1.50, 1e3, 2024-01-01, on]}
        models: {1: {type: svm, params: {C: 1e-3, degree: 2}}}
    """)
    assert (spec.data.target, spec.data.positive) == ("2020", "no")
    assert spec.data.exclude == ["007", "1.50", "1e3", "2024-01-01", "on"]
    assert [(type(value), value) for value in spec.models["1"].params.values()] == [(float, 0.001), (int, 2)]


def test_a_column_called_true_keeps_its_case(load):
    assert load(VALID.replace("target: y", "target: True, positive: TRUE")).data.target.casefold() == "true"


def test_paths_are_relative_to_the_spec(load, tmp_path):
    assert load(VALID).data.path == tmp_path / "loans.csv"


def test_a_spec_saved_on_windows_is_the_same_spec(load):
    assert load(b"\xef\xbb\xbf" + VALID.replace("\n", "\r\n").encode()) == load(VALID)


def test_tuned_steps_may_be_nested(load, faults):
    spec = load(VALID + "  knn: {type: knn, tune: {preprocess: {pca: [1, 2]}}}\n")
    assert spec.models["knn"].tune == {"preprocess.pca": [1, 2]}
    assert "review.yaml:5" in faults(VALID + "  knn: {type: knn, tune: {preprocess: {pca: {lin: [1, 2]}}}}\n")[0]


def test_aliases_and_merges(load):
    spec = load(VALID + "  a: &knn {type: knn, params: {n_neighbors: 3}}\n  b: {<<: *knn, params: {p: 1}}\n")
    assert (spec.models["b"].type, spec.models["b"].params) == ("knn", {"p": 1})


def test_an_override_changes_one_key_though_an_alias_shares_it(load):
    spec = load(VALID + "  a: &knn {type: knn}\n  b: *knn\n", "models.b.params.p=1", "cv.folds=3", "title=Q1: loans")
    assert (spec.models["a"].params, spec.models["b"].params, spec.cv.folds, spec.title) == (
        {},
        {"p": 1},
        3,
        "Q1: loans",
    )


def test_a_fault_in_an_override_is_laid_at_the_option(faults):
    assert faults(VALID, "cv.fold=3") == ["--set: cv.fold: there is no such key. Did you mean 'folds'?"]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "task, data and models"),
        ("task: [", "not valid YAML"),
        ("task: a\n\tdata: b", "not valid YAML"),
        ("task: a\n---\ntask: b", "not valid YAML"),
        (b"title: caf\xe9", "UTF-8"),
        ("title: !!python/object/apply:os.getcwd []", "not supported"),
        ("title: " + "[" * 5000, "levels deep"),
        ("title: &loop [*loop]", "refers to itself"),
        (ALIAS_BOMB, "expands to more than"),
        ("#" * (MAX_SPEC_BYTES + 1), "at most"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_is_no_spec(faults, text, words):
    (fault,) = faults(text)
    assert fault.startswith("review.yaml")
    assert words in fault


def key_names(schema):
    return sorted({name for part in (schema, *schema["$defs"].values()) for name in part.get("properties", {})})


KEYS = st.sampled_from(key_names(Spec.model_json_schema()))
SCALARS = st.sampled_from([None, True, 0, 3, -1, 0.5, 1e400, "", "auto", "svm", "f1", "y", "é\0"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS | st.just(7), inner, max_size=3),
    max_leaves=6,
)
PLACES = st.sampled_from([(), ("data",), ("models",), ("models", "m"), ("gates", 0), ("metrics", 0), ("threshold",)])


@settings(max_examples=300)
@given(st.lists(st.tuples(PLACES, KEYS, VALUES), min_size=1, max_size=3))
def test_any_spec_loads_or_is_refused_in_words(changes):
    tree = {
        "task": "classification",
        "data": {"path": "a.csv", "target": "y"},
        "models": {"m": {"type": "svm"}},
        "gates": [{"metric": "f1", "min": 0}],
        "metrics": [{"name": "gain", "values": {"true_positive": 1}}],
        "threshold": {"maximize": "f1"},
    }
    for place, key, value in sorted(changes, key=lambda change: -len(change[0])):
        parent = tree
        for step in place:
            parent = parent[step]
        parent[key] = value
    try:
        assert load_spec(tree).spec.models
    except InputError as error:
        assert error.problems
        assert all(problem.message.endswith((".", "?")) for problem in error.problems)
