"""scikit-learn's own checks, on every estimator.

The checks name their classes 0, 1, 2 or with words, but the binary estimators take codes. So those are checked with
the labels recoded, which lets every check reach a fit.
"""

import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

from bugrank.learn import ComplementaryClassifier, LIISPClassPriors, LIISPOneSided, PUClassifier, UUClassifier


class Recoded:
    """Gives the rows labelled 1 the `positive` codes in turn, and those labelled 0 or 2 the `negative` ones."""

    positive, negative = (1,), (0,)

    def fit(self, X, y, sample_weight=None):
        labels = np.asarray(y)
        if len(set(labels.ravel().tolist())) == 2 and np.isin(labels, (0, 1, 2)).all():
            y = np.zeros(labels.shape, dtype=int)
            for rows, codes in ((labels == 1, self.positive), (labels != 1, self.negative)):
                y[rows] = np.resize(codes, rows.sum())
        return super().fit(X, y, sample_weight)


class RecodedPU(Recoded, PUClassifier):
    negative = (-1,)


class RecodedOneSided(Recoded, LIISPOneSided):
    negative = (0, -1)


class RecodedUU(Recoded, UUClassifier):
    positive, negative = (-1,), (-2,)


class RecodedClassPriors(Recoded, LIISPClassPriors):
    positive, negative = (1, -1), (0, -2)


WEIGHTS = "Scaling ignores weights, LIISP never splits a row between its halves, and the solver stops short of 1e-7."
OF_BINARY = {
    "check_classifiers_classes": "y holds codes, so words are refused, -1 is no class, and the classes are 0 and 1.",
    "check_sample_weight_equivalence_on_dense_data": WEIGHTS,
    "check_sample_weight_equivalence_on_sparse_data": WEIGHTS,
}


def expected_failures(estimator):
    if isinstance(estimator, ComplementaryClassifier):
        return {"check_classifiers_train": "y is the class that a row is not, so a good fit does not predict it."}
    if isinstance(estimator, RecodedClassPriors):
        reason = "The one class that keeps its weight has two codes, so the error names a missing code, not a class."
        return OF_BINARY | {"check_classifiers_one_label_sample_weights": reason}
    return OF_BINARY


@parametrize_with_checks(
    [
        RecodedPU(0.5),
        RecodedOneSided(0.5, cv=2),
        RecodedUU(0.5, (1, 0)),
        RecodedClassPriors(0.5, (1, 0), cv=2),
        ComplementaryClassifier(alpha=0.01),
        ComplementaryClassifier(alpha=0.01, model="kernel", n_components=20),
    ],
    expected_failed_checks=expected_failures,
)
def test_keeps_the_contract(estimator, check):
    check(estimator)
