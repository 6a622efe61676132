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


def untrusted_code(spec: Spec) -> list[Problem]:
    """What would run only with --trust. Nothing is imported or loaded to find out."""
    problems = []
    for name, model in spec.models.items():
        key = ("models", name)
        if model.type and "." in model.type and not is_trusted(model.type):
            message = f"this would import and run '{model.type}'. If you trust it, add --trust."
            problems.append(Problem(message, (*key, "type")))
        elif model.params.get("memory") is not None or "memory" in (model.tune or ()):
            message = "'memory' names a folder whose pickles would be loaded. If you trust it, add --trust."
            problems.append(Problem(message, key))
        if model.file and (why := loaders.why_untrusted(model.file, (*key, "file"))):
            problems.append(Problem(why, (*key, "file")))
    return problems


def check_models(spec: Spec, dataset: Dataset, plan: SplitPlan, *, trust: bool) -> None:
    """Raises all the problems at once. Without `trust`, models that would need it are checked as far as they can be."""
    problems = [*_thresholds(spec, dataset, plan), *_learning_curve(spec)]
    for name, model in spec.models.items():
        try:
            if model.probability and dataset.task == "binary":
                ThresholdPolicy.of(spec, name).fixed(is_probability=True)
            elif model.type:
                from modelreview.modeling.training.requirements import training_problems

                problems += training_problems(spec, name, dataset, plan, trust=trust)
            elif model.file and (trust or not loaders.why_untrusted(model.file, ("models", name, "file"))):
                from modelreview.modeling.predictors.saved import SavedPredictor

                SavedPredictor(spec, name, dataset, trust=trust)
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
    if spec.diagnostics.learning_curve and not (spec.models[spec.select].type if spec.select else spec.trains):
        message = "a learning curve refits the selected model, which has no 'type'. Remove it, or select another."
        yield Problem(message, ("diagnostics", "learning_curve"))
