"""All that the spec's `diagnostics` ask of the selected model."""

from typing import Any

from modelreview.metrics.worst import most_wrong
from modelreview.modeling.context import Context, ReviewedModel
from modelreview.modeling.inspection.coefficients import linear_coefficients
from modelreview.modeling.inspection.effects import partial_dependence
from modelreview.modeling.inspection.importance import inputs_by_movement, permutation_importance
from modelreview.modeling.inspection.questions import Questioner, inspected_part
from modelreview.modeling.inspection.shapley import shap_values
from modelreview.modeling.outputs import on_one_core


def inspected(context: Context, model: ReviewedModel) -> dict[str, Any]:
    """Fields of its FitResult."""
    spec, predictor, wanted = context.spec, model.predictor, context.spec.diagnostics
    if predictor is None or not predictor.columns or spec.task == "clustering":
        return {}
    part, p = inspected_part(context.plan), model.predictions
    judged = p.test or p.validation or p.cv
    if judged and judged.repeat is not None:
        judged = judged.subset(judged.repeat == 0)
    with on_one_core():
        drivers = permutation_importance(context, predictor, model.cutoff) if wanted.importance else None
        fields: dict[str, Any] = {"drivers": drivers}
        if not judged or len(judged) < 2 or not (wanted.effects or wanted.shap):
            return fields
        asked = Questioner(predictor, context.dataset, judged)
        leading = [each.column for each in drivers.columns] if drivers else []
        leading = leading or inputs_by_movement(predictor, judged.rows, spec.seed)
        inputs = list(dict.fromkeys([*leading, *predictor.columns]))
        if wanted.effects:
            fields["effects"], fields["effect_basis"] = partial_dependence(asked, part, inputs)
            fields["coefficients"] = linear_coefficients(asked, spec.seed)
        if wanted.shap:
            fields["shap"] = shap_values(asked, inputs, most_wrong(judged, spec.report.worst_errors), spec.seed)
    return fields
