"""Whether drawn forms are as varied as real ones, and whether a forest can tell them apart.

python -m verification.quality.drawn_forms [COLLECTION ...]
"""

import sys
from itertools import groupby
from statistics import mean

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from bagana.compose.plan import draw_plan
from bagana.core.form.analysis import bar_form_of
from bagana.core.form.bar_form import BarForm, Likeness, cells_per_bar
from bagana.models.form.fit import learn_forms
from verification.real_tunes import collection, split


def features(form: BarForm) -> dict[str, float]:
    """The parts, and how much is restated, how closely and from how far back."""
    links, size, parts = form.links, cells_per_bar(form.metre), form.parts
    exact = [link for link in links if link and link.likeness is Likeness.EXACT]
    runs = [len(list(run)) / size for link, run in groupby(links) if link in exact]
    return {
        "bars": form.first_bars[-1] - 1,
        "parts": len(parts),
        "letters": len({part.letter for part in parts}),
        "first part": parts[0].length,
        "last part": parts[-1].length,
        "times": mean(part.times for part in parts),
        "endings": mean(bool(part.endings) for part in parts),
        "pickup": float(parts[0].pickup),
        **{k.value: mean(bool(link and link.likeness is k) for link in links) for k in Likeness},
        "moved": sum(link.shift != 0 for link in exact) / len(links),
        "repeats": len(runs),
        "longest repeat": float(max(runs, default=0)),
        **{
            f"{bars} bars back": sum(link.back == bars * size for link in exact) / len(links)
            for bars in (0.5, 1, 2, 4, 8)
        },
    }


def auc(real: list[BarForm], drawn: list[BarForm]) -> float:
    """The forest's area under the ROC curve, out of fold: 0.5 is chance."""
    rows = np.array([list(features(form).values()) for form in (*real, *drawn)], float)
    is_real = np.arange(len(rows)) < len(real)
    pairs = np.tile(np.arange(len(real)), 2)
    forest = RandomForestClassifier(300, min_samples_leaf=2, random_state=0)
    votes = cross_val_predict(
        forest, rows, is_real, groups=pairs, cv=GroupKFold(5), method="predict_proba"
    )
    return float(roc_auc_score(is_real, votes[:, 1]))


def main() -> None:
    for name in sys.argv[1:] or ["reels"]:
        corpus, held_out = split(collection(name), 0)
        model, rng = learn_forms(corpus), np.random.default_rng(0)
        real = [bar_form_of(tune.form, tune.rhythm, tune.notes) for tune in held_out]
        drawn = [draw_plan(model, rng).bar_form for _ in real]
        print(f"{name}: {len(real)} forms of each kind; AUC {auc(real, drawn):.2f}")
        for kind, forms in (("real", real), ("drawn", drawn)):
            rows = list(map(features, forms))
            means = (f"{key} {mean(row[key] for row in rows):.2f}" for key in ("bars", "exact"))
            print(f"  {kind:6} distinct {len(set(forms))}, {', '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
