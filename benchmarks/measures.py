"""The papers' measures of a ranking: Liang's for attributes, and Tian's for tags."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from annotator.common.arrays import Bools, Floats, Ints

BEST_WORDS = 49


def mean_scores(truth: Ints, estimates: Floats, judged: Bools) -> tuple[float, float]:
    """mAP and mAUC in percent, over the attributes with both answers among the judged cells."""
    pairs = [(t[j] == 1, e[j]) for t, e, j in zip(truth.T, estimates.T, judged.T, strict=True)]
    pairs = [(t, e) for t, e in pairs if 0 < t.sum() < len(t)]
    precision = np.mean([average_precision_score(t, e) for t, e in pairs])
    return 100 * float(precision), 100 * float(np.mean([roc_auc_score(t, e) for t, e in pairs]))


def per_word(truth: Bools, confidences: Floats, count: int = 5) -> tuple[Floats, Floats]:
    """Each word's precision and recall in percent, when every image gets `count` tags."""
    given = np.zeros_like(truth)
    np.put_along_axis(
        given, np.argsort(-confidences, axis=1, kind="stable")[:, :count], True, axis=1
    )
    hits = 100 * (given & truth).sum(axis=0)
    return hits / np.maximum(given.sum(axis=0), 1), hits / np.maximum(truth.sum(axis=0), 1)


def summary(truth: Bools, confidences: Floats) -> list[float]:
    """P, R, F1, N+, and P and R over the best words."""
    precision, recall = per_word(truth, confidences)
    p = float(precision.mean())
    r = float(recall.mean())
    best = np.argsort(-precision * recall / np.maximum(precision + recall, 1e-9))[:BEST_WORDS]
    return [
        p,
        r,
        2 * p * r / (p + r),
        int((recall > 0).sum()),
        precision[best].mean(),
        recall[best].mean(),
    ]
