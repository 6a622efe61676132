"""What can be known to be wrong with the models before anything is fitted."""

from collections.abc import Iterator

from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Problem
from modelreview.core.plan import SplitPlan
from modelreview.modeling.imports import is_trusted
from modelreview.modeling.predictors import loaders
from modelreview.modeling.tuning.thresholds import ThresholdPolicy
from modelreview.spec.metric_rules import thresholds
from modelreview.spec.root import Spec

_TRUST = "If you trust it, add --trust."


def untrusted_code(spec: Spec) -> list[Problem]:
    """What would run only with --trust. Nothing is imported or loaded to find out."""
    problems = []
    for name, model in spec.models.items():
        key = ("models", name)
        types = [model.type or "", *(nested["type"] for nested in model.nested)]
        runs = {"factory": model.factory, "python": model.python and model.python.name}
        runs["type" if model.type else "params"] = next((t for t in types if "." in t and not is_trusted(t)), None)
        problems += [
            Problem(f"this would {'run' if role == 'python' else 'import and run'} '{what}'. {_TRUST}", (*key, role))
            for role, what in runs.items()
            if what
        ]
        settings = [model.params, *(nested.get("params") or {} for nested in model.nested)]
        stated = [name for params in settings for name, value in params.items() if value is not None]
        if any(str(name).rpartition("__")[2] == "memory" for name in (*stated, *(model.tune or ()))):
            problems.append(Problem(f"'memory' names a folder whose pickles would be loaded. {_TRUST}", key))
        if model.file and not model.python and (why := loaders.why_untrusted(model.file, (*key, "file"))):
            problems.append(Problem(why, (*key, "file")))
    return problems


def check_models(spec: Spec, dataset: Dataset, plan: SplitPlan, *, trust: bool) -> None:
    """Raises all the problems at once. Without `trust`, models that would need it are checked as far as they can be."""
    problems = [*_thresholds(spec, dataset, plan), *_learning_curve(spec)]
    for name, model in spec.models.items():
        key = ("models", name, "file")
        try:
            if model.probability and dataset.task == "binary":
                ThresholdPolicy.of(spec, name).fixed(is_probability=True)
            elif model.source == "trained":
                from modelreview.modeling.training.requirements import training_problems

                problems += training_problems(spec, name, dataset, plan, trust=trust)
            elif model.file and not trust and not model.python and not loaders.why_untrusted(model.file, key):
                from modelreview.modeling.predictors.saved import SavedPredictor, opened

                SavedPredictor(spec, name, dataset, opened(name, model, trust=False))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))


def _thresholds(spec: Spec, dataset: Dataset, plan: SplitPlan) -> Iterator[Problem]:
    users = {ThresholdPolicy.of(spec, name).key for name, model in spec.models.items() if not model.prediction}
    for key, threshold in thresholds(spec):
        if dataset.task == "multiclass":
            yield Problem(f"a threshold divides two classes, and there are {len(dataset.classes)}. Remove it.", key)
        elif key not in users:
            yield Problem("no model would use this, as each has its own threshold or no score. Remove it.", key)
        elif ThresholdPolicy(threshold, key).is_tuned and len(dataset) and not len(plan.validation) and not plan.folds:
            yield Problem(
                "a threshold is chosen on out-of-fold or validation predictions, never on the test rows, and there "
                "are none. Set some rows aside with split: {test: 0.5, validation: 0.3}, or give a number.",
                key,
            )


def _learning_curve(spec: Spec) -> Iterator[Problem]:
    if spec.diagnostics.learning_curve and not (
        spec.models[spec.select].source == "trained" if spec.select else spec.trains
    ):
        message = "a learning curve refits the selected model, which has no 'type'. Remove it, or select another."
        yield Problem(message, ("diagnostics", "learning_curve"))
