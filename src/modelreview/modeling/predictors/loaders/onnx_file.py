"""ONNX files, as the converters for scikit-learn and the boosting libraries write them. They hold no code."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelreview.core.arrays import Array
from modelreview.core.errors import import_extra
from modelreview.modeling.predictors.introspection import Levels

_TYPES = {"float": np.float32, "double": np.float64, "string": object}
_KEEP_COLUMNS = ("Cast", "Identity", "Reshape", "Concat", "Gather", "ArrayFeatureExtractor")


def recognises(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def why_untrusted(path: Path) -> str | None:
    return None


def load(path: Path) -> Any:
    return OnnxModel(path.read_bytes())  # as bytes, so that it can name no other file


class OnnxModel:
    """It has one input for each column, or one for them all; and gives values, or labels and then scores."""

    label_ = "ONNX model"

    def __init__(self, content: bytes) -> None:
        onnx, runtime = import_extra("onnx", "onnx"), import_extra("onnxruntime", "onnx")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self._inputs = self._session.get_inputs()
        width = self._inputs[0].shape[-1] if len(self._inputs[0].shape) > 1 else 1
        if len(self._inputs) > 1:
            self.feature_names_in_ = [each.name for each in self._inputs]
        self.n_features_in_ = len(self._inputs) if len(self._inputs) > 1 else width if isinstance(width, int) else 0
        graph = onnx.load_model_from_string(content).graph
        nodes = [(n, {a.name: onnx.helper.get_attribute_value(a) for a in n.attribute}) for n in graph.node]
        constants = {each.name: each for each in graph.initializer}
        self.levels_ = dict(self._levels(nodes, lambda name: onnx.numpy_helper.to_array(constants[name])))
        labels = [value for _, about in nodes for name, value in about.items() if name.startswith("classlabels_")]
        labels += [onnx.numpy_helper.to_array(constants["classes"]).tolist()] if "classes" in constants else []
        self.regresses_ = any(node.op_type.endswith("Regressor") for node, _ in nodes) and not labels
        if labels:
            self.classes_ = np.array([_decoded(label) for label in labels[-1]])
            self.numbers_its_classes = self.classes_.tolist() == list(range(len(self.classes_)))
        if len(self._session.get_outputs()) > 1:
            raw = any(
                (node.op_type == "SVMClassifier" and not about.get("prob_a"))
                or (node.op_type == "LinearClassifier" and about.get("post_transform", b"NONE") == b"NONE")
                for node, about in nodes
            )
            setattr(self, "decision_function" if raw else "predict_proba", self._scores)

    def _levels(self, nodes: list[tuple[Any, dict[str, Any]]], constant: Any) -> Iterator[tuple[Any, Levels]]:
        """Follows each column of text to its encoder."""
        named = len(self._inputs) > 1
        columns: dict[str, list[Any]] = {
            each.name: [each.name] if named else list(range(self.n_features_in_))
            for each in self._inputs
            if "string" in each.type
        }
        yield from ((name, Levels(no_gaps=True)) for names in columns.values() for name in names)
        for node, about in nodes:
            reaching = [name for tensor in node.input for name in columns.get(tensor, ())]
            if reaching and node.op_type in _KEEP_COLUMNS:
                chosen = constant(node.input[1]).ravel() if node.op_type in _KEEP_COLUMNS[-2:] else range(len(reaching))
                columns[node.output[0]] = [reaching[at] for at in chosen]
            known = about.get("cats_strings") or about.get("keys_strings")
            if len(reaching) == 1 and known and "values_strings" not in about:  # the last only fills gaps
                yield reaching[0], Levels([_decoded(value) for value in known])

    def _run(self, rows: Any) -> list[Any]:
        columns = [rows[each.name].to_numpy() for each in self._inputs] if len(self._inputs) > 1 else [np.asarray(rows)]
        feed = {}
        for each, values in zip(self._inputs, columns, strict=True):
            kind = each.type.removeprefix("tensor(").removesuffix(")")
            if kind == "string":  # ONNX has no gap in text: an encoder knows it as a word, and an imputer as ""
                known = self.levels_.get(each.name, Levels()).known or []
                gap = next((word for word in ("nan", "None") if word in known), "")
                values = np.where(pd.isna(values), gap, values.astype(str))
            elif kind not in _TYPES and (pd.isna(values).any() or (values != values.astype(kind)).any()):
                raise ValueError(f"its input '{each.name}' takes whole numbers without gaps")
            values = values.astype(_TYPES.get(kind, kind))
            feed[each.name] = values.reshape(len(values), -1) if len(each.shape) > 1 else values.ravel()
        return self._session.run(None, feed)

    def predict(self, rows: Any) -> Array:
        return np.asarray(self._run(rows)[0])

    def _scores(self, rows: Any) -> Array:
        scores = self._run(rows)[1]
        if isinstance(scores, list):  # a mapping for each row
            return pd.DataFrame(scores)[self.classes_.tolist()].to_numpy()
        return scores


def _decoded(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value
