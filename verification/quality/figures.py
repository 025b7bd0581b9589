"""The judge of figures: how well logistic regression tells tunes by the short runs that they have.

It shares nothing with the composer. It is frozen: a change here makes figures incomparable.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from bagana.core.tunes.tune import Tune
from verification.quality.heard import heard, runs

_FOLDS = 5
_LONGEST = 4


def figures_of(tune: Tune) -> list[str]:
    """Each run of one to four that the tune has, once, in five ways of hearing it."""
    notes = heard(tune)
    views = {
        "degrees": notes.degree.tolist(),
        "intervals": np.diff(notes.step).tolist(),
        "lengths": notes.length.tolist(),
        "placed": list(zip(notes.place.tolist(), notes.degree.tolist(), strict=True)),
        "strong": notes.degree[notes.is_strong].tolist(),
    }
    return sorted(
        f"{view} {run}"
        for view, values in views.items()
        for length in range(1, _LONGEST + 1)
        for run in set(runs(values, length))
    )


def figures_auc(
    real: Sequence[Tune], made: Sequence[Tune], groups: Sequence[Hashable] | None = None
) -> float:
    """The area under the ROC curve, out of fold: 0.5 is chance, and 1 tells every tune.

    `real[i]` and `made[i]` share a fold, as do all the pairs with the same `groups[i]`.
    """
    groups = range(max(len(real), len(made))) if groups is None else groups
    fold = {group: i % _FOLDS for i, group in enumerate(dict.fromkeys(groups))}
    folds = [fold[groups[i]] for side in (real, made) for i in range(len(side))]
    is_real = np.arange(len(folds)) < len(real)
    judge = make_pipeline(
        TfidfVectorizer(analyzer=list, min_df=2),
        LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
    )
    figures = [figures_of(tune) for tune in (*real, *made)]
    with threadpool_limits(1):
        odds = cross_val_predict(
            judge, figures, is_real, cv=PredefinedSplit(folds), method="decision_function"
        )
    return float(roc_auc_score(is_real, odds))
