import errno
import shutil
import sys
import zipfile

import numpy as np
import pytest

from modelreview.modeling.execution import cache

MODEL = {"type": "knn", "tune": {"n_neighbors": [-1, 3, 5]}}
KEYS = {"cv": {"folds": 2}, "diagnostics": {"importance": True, "learning_curve": True}}


@pytest.fixture
def cached(fitted, synthetic, tmp_path):
    table = synthetic()[0] | {"region": ["north", "south"] * 60}

    def run(change=None, model=MODEL, **keys):
        keys = KEYS | {"data": {"exclude": ["region"]}} | keys
        return fitted(table | (change or {}), model, cache=tmp_path / "cache", **keys)

    return run


def test_a_changed_title_gate_or_slice_refits_nothing(cached, jobs_run, same_answers, tmp_path):
    first = cached()
    jobs_run.clear()
    same_answers(first, cached(title="Another", slices=["region"], gates=[{"metric": "f1", "min": 0.5}]))
    assert not jobs_run
    for file in (tmp_path / "cache").iterdir():
        with np.load(file, allow_pickle=False) as stored:
            assert all(stored[name].dtype.kind in "iuf" for name in stored)


@pytest.mark.parametrize(
    "change",
    [
        {"change": {"x3": np.arange(120.0) % 7}},
        {"change": {"y": np.arange(120) % 2}},
        {"seed": 1},
        {"data": {"exclude": ["region"], "positive": "0"}},
        {"model": MODEL | {"params": {"p": 1}}},
        {"model": MODEL | {"preprocess": {"scale": False}}},
    ],
    ids=["feature", "target", "seed", "positive", "parameter", "preprocessing"],
)
def test_whatever_changes_a_fit_misses(cached, jobs_run, change):
    cached()
    count = len(jobs_run)
    cached(**change)
    assert len(jobs_run) == 2 * count


def test_a_changed_python_file_misses(fitted, watched):
    for expected in (11, 11):
        fitted(**watched.keys, trust=True, cache=watched.folder / "cache")
        assert watched.fits == expected
    with (watched.folder / "watched_model.py").open("a") as source:
        source.write("# changed\n")
    fitted(**watched.keys, trust=True, cache=watched.folder / "cache")
    assert watched.fits == 22


def test_damaged_and_swapped_entries_are_fitted_again(cached, same_answers, tmp_path):
    first = cached()
    files = sorted((tmp_path / "cache").iterdir())
    files[0].write_bytes(files[0].read_bytes()[:100])
    files[1].write_bytes(files[2].read_bytes())
    for file in files[2:]:
        with zipfile.ZipFile(file) as archive:
            end = archive.start_dir
        content = bytearray(file.read_bytes())
        content[end - 3] ^= 0x40
        file.write_bytes(content)
    same_answers(first, cached())


def test_a_full_disk_or_a_deleted_cache_costs_only_time(cached, same_answers, tmp_path, monkeypatch):
    first, save = cached(), np.savez
    shutil.rmtree(tmp_path / "cache")

    def full(file, **_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    def deleted(file, **arrays):
        shutil.rmtree(tmp_path / "cache")
        save(file, **arrays)

    for fault in (full, deleted):
        monkeypatch.setattr(np, "savez", fault)
        same_answers(first, cached())
        assert not list(tmp_path.glob("cache/*"))


def test_its_size_is_bounded_and_the_latest_entries_stay(cached, jobs_run, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 60_000)
    for seed in range(6):
        cached(seed=seed, diagnostics={"importance": False, "effects": False})
    assert sum(file.stat().st_size for file in (tmp_path / "cache").iterdir()) <= 60_000
    jobs_run.clear()
    cached(seed=5, diagnostics={"importance": False, "effects": False})
    assert not jobs_run
    cached(seed=0, diagnostics={"importance": False, "effects": False})
    assert jobs_run


def test_a_class_from_a_notebook_is_never_taken_from_the_cache(fitted, synthetic, tmp_path, monkeypatch):
    keys = {"task": "regression", "trust": True, "jobs": 2, "cache": tmp_path}
    for answer in (1.0, 2.0):
        methods = {"fit": lambda self, rows, y: self, "predict": lambda _, rows, a=answer: np.full(len(rows), a)}
        monkeypatch.setattr(sys.modules["__main__"], "Constant", type("Constant", (), methods), raising=False)
        run = fitted(synthetic(classes=0)[0], {"type": "__main__.Constant"}, **keys)
        assert (run.predictions().test.predicted == answer).all()


def test_after_a_hit_the_selected_model_is_fitted_when_it_is_wanted(cached, tmp_path):
    first, again = cached().fitted.predictor, cached().fitted.predictor
    rows = first.frame()
    assert "estimator" not in vars(again)  # its importance came from the cache too
    assert np.array_equal(again.estimator.predict_proba(rows), first.estimator.predict_proba(rows))
