"""Free text, as TF-IDF."""

from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from modelreview.core.arrays import Ints
from modelreview.modeling.preprocessing.branch import Branch, Matrix, Named

SPARSE_TERMS, DENSE_TERMS = 50_000, 300


class Text(Branch):
    """For one column. Where few terms can be kept and there is a target, they are the strongest, not the commonest."""

    def _steps(self) -> Named:
        terms = self.steps.terms or (SPARSE_TERMS if self.steps.sparse else DENSE_TERMS)
        chooses = not self.steps.sparse and self.rows.target is not None
        most = max(terms, SPARSE_TERMS) if chooses else terms
        test = f_classif if self.rows.classifies else f_regression
        return [
            ("text", FunctionTransformer(pd.DataFrame.astype, kw_args={"dtype": "string"})),
            ("gaps", FunctionTransformer(pd.DataFrame.fillna, kw_args={"value": ""})),
            ("column", FunctionTransformer(pd.DataFrame.squeeze, kw_args={"axis": "columns"})),
            ("tfidf", TfidfVectorizer(ngram_range=(1, self.steps.ngrams), max_features=most)),
            *[("terms", SelectKBest(test, k=terms))] * chooses,
        ]

    def transformer(self) -> Any:
        return Pipeline(self._steps())

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        return self.through(self._steps(), self.training_frame, self.rows.frame[self.columns].take(held_out))
