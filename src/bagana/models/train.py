"""Learns a style from tunes: a chain for each mode, and the models of melody, form and chords."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from operator import call
from statistics import median_low
from typing import Any

import numpy as np
from attrs import evolve, frozen

from bagana.core.arrays import Bools
from bagana.core.music.symbols import Word
from bagana.core.tunes.template import Template
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.to_template import form_of
from bagana.core.tunes.tune import Tune
from bagana.models.chain.fit import alphabet_of, learn_chain
from bagana.models.chain.rare_words import USUAL_TEST, WordTest
from bagana.models.chain.sharing import FEWEST_SHARED, SHARED_BY
from bagana.models.corpus.corpus import Corpus
from bagana.models.corpus.flat import FlatCorpus
from bagana.models.corpus.originality import copy_limit
from bagana.models.corpus.variants import variant_groups
from bagana.models.form.fit import learn_forms
from bagana.models.form.model import FormModel
from bagana.models.form.sample import AnalysedTune, analysed_sample
from bagana.models.harmony.crf import learn_harmony
from bagana.models.leaks import Leak, leaks_of
from bagana.models.melody.critic import Criticism
from bagana.models.melody.fit import Fitting, symbols_of
from bagana.models.melody.model import MelodyModel, Memories
from bagana.models.melody.planned import (
    PlannedTune,
    distinct,
    planned_examples,
    planned_sample,
    with_planned_tables,
)
from bagana.models.portrait import default_name
from bagana.models.style import LeakTest, Style, commonest_first, fingerprint
from bagana.models.viewpoints.definitions import PITCH, RHYTHM
from bagana.runtime.threads import map_or_interrupt

_MOST_SUBSTITUTES = 4
# Learns a style's critic from a sample of its tunes. That takes the composer, which is not a model.
Criticise = Callable[[Style, Sequence[PlannedTune]], Criticism]


@frozen
class LearnedStyle:
    """A style, each tune's leave-one-out XE, and the number of distinct tunes.

    `given_away` are the tunes that it failed its test on, and `withheld` those that its substitute
    did not learn, each by its number.
    """

    style: Style
    held_out: tuple[float, ...]
    distinct: int
    given_away: tuple[int, ...] = ()
    withheld: tuple[int, ...] = ()


def learn_style(
    tunes: Sequence[Tune],
    alphabet: Word | None = None,
    test: WordTest = USUAL_TEST,
    criticise: Criticise | None = None,
    base: Style | None = None,
) -> LearnedStyle:
    """The style of tunes that are all pitched or all not, such as `select_tunes` gives.

    `alphabet` runs low to high. By default it is the symbols that the tunes use. If the style gives
    a tune away, a substitute is learned without the tunes that are to blame, and tested in turn.
    The model of melody starts from that of any `base`, whose symbols must be the same.
    """
    learned, sample = _learned(tunes, alphabet, test, criticise, base)
    whole, is_learned = learned.style, np.ones(len(tunes), bool)
    numbers = {id(tune): number for number, tune in enumerate(tunes)}
    tested = {numbers[id(each.tune)]: [each] for each in sample}

    def leaks_from(style: Style) -> list[Leak]:
        assert whole.corpus
        return leaks_of(
            style.shareable(), whole.corpus, is_learned, list(tested), tested.__getitem__
        )

    if whole.is_private or not (leaks := leaks_from(whole)):
        return learned
    failed = evolve(whole, leak_test=LeakTest.FAILED)
    learned = evolve(learned, style=failed, given_away=tuple(sorted(leak.tune for leak in leaks)))
    for _ in range(_MOST_SUBSTITUTES):
        is_learned = _without_causes(leaks, is_learned, tunes)
        if is_learned.sum() < FEWEST_SHARED:
            break
        fewer, sample = _learned(list(compress(tunes, is_learned)), alphabet, test, criticise, base)
        if fewer.style.is_private:
            break
        tested |= {numbers[id(each.tune)]: [each] for each in sample}
        if not (leaks := leaks_from(fewer.style)):
            # Its digest is worked out again, from the settings that it is shared with.
            substitute = evolve(fewer.style.shareable(), inherited_digest="")
            withheld = tuple(np.flatnonzero(~is_learned).tolist())
            return evolve(learned, style=evolve(failed, substitute=substitute), withheld=withheld)
    return learned


def _without_causes(leaks: Sequence[Leak], is_learned: Bools, tunes: Sequence[Tune]) -> Bools:
    """Of a tune and its look-alikes one stays, a musician's if possible. A lone tune goes."""
    left = is_learned.copy()
    for leak in leaks:
        family = [number for number in (leak.tune, *leak.lookalikes) if is_learned[number]]
        present = sorted((n for n in family if left[n]), key=lambda n: (tunes[n].is_generated, n))
        left[present[1:] if family[1:] else present] = False
    return left


def _learned(
    tunes: Sequence[Tune],
    alphabet: Word | None,
    test: WordTest,
    criticise: Criticise | None,
    base: Style | None,
) -> tuple[LearnedStyle, list[AnalysedTune]]:
    """The untested style, and the sample of the tunes that its composer learned from."""
    groups = variant_groups(tunes)
    melodies = FlatCorpus.of(tunes, alphabet_of(tunes, alphabet))
    modes = commonest_first(Counter(tune.key.mode for tune in tunes if tune.key))
    members = [[i for i, t in enumerate(tunes) if t.key and t.key.mode == m] for m, _ in modes]
    members = members or [list(range(len(tunes)))]
    found = [learn_chain([tunes[i] for i in own], groups[own], alphabet, test) for own in members]
    held_out = np.concatenate([each.held_out for each in found])[np.concatenate(members).argsort()]
    chains = tuple(each.chain for each in found)
    shared = tuple(each.shared for each in found if each.shared)
    if not shared and len(modes) > 1:
        # No mode has enough tunes to be shared, but one chain of all the modes may.
        pooled = learn_chain(tunes, groups, alphabet, test).shared
        shared = (pooled,) if pooled else ()
    titles, own_modes = tuple(t.title for t in tunes), tuple((t.key.mode,) for t in tunes if t.key)
    corpus = Corpus(melodies.alphabet, titles, melodies.as_played, own_modes)
    # Done before the model is fitted, so that their peaks of memory do not add up.
    max_copy = copy_limit(corpus, melodies)
    sample, shared_by = analysed_sample(tunes, groups.tolist()), SHARED_BY if shared else 1
    fitting = Fitting(
        tunes,
        groups,
        symbols_of(tunes, melodies.alphabet),
        shared_by,
        base=base.model if base else None,
    )
    planned = planned_sample(sample, fitting.symbols)
    model, forms = _melody_and_forms(fitting, planned)
    firsts = (tunes[i] for i in np.unique(groups, return_index=True)[1].tolist())
    style = Style(
        name=default_name(tunes),
        chains=chains,
        shared_chains=None if shared == chains else shared,
        modes=modes,
        metres=commonest_first(Counter(tune.rhythm[0].metre.counted for tune in tunes)),
        objective="TYu",
        model=model,
        exemplars=tuple(each.exemplar for each in distinct(planned)),
        forms=forms,
        harmony=learn_harmony(firsts) or (base.harmony if base else None),
        credit=base.credit if base else "",
        template=_typical_form([tunes[i] for i in members[0]]),
        fingerprints=frozenset(fingerprint(tune.notes, tune.key) for tune in tunes),
        max_copy=max_copy,
        corpus=corpus,
    )
    critic, rare = criticise(style, planned) if criticise else Criticism()
    style = evolve(style, critic=critic or (base.critic if base else None), rare_figures=rare)
    return LearnedStyle(style, tuple(held_out.tolist()), int(groups.max()) + 1), sample


def _melody_and_forms(
    fitting: Fitting, planned: Sequence[PlannedTune]
) -> tuple[MelodyModel, FormModel]:
    """Each step has one job that is mostly Python, beside others that are mostly kernels."""

    def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
        return map_or_interrupt(call, jobs)

    examples, pitch = side_by_side(
        partial(planned_examples, planned), partial(fitting.memories, PITCH)
    )
    sample, so_far = [each.analysed for each in planned], fitting.model(pitch, Memories())
    exemplars = [each.exemplar for each in distinct(planned)]
    model, rhythm, forms = side_by_side(
        partial(with_planned_tables, so_far, planned, examples, fitting.shared_by, fitting.base),
        partial(fitting.memories, RHYTHM),
        partial(learn_forms, fitting.tunes, fitting.groups.tolist(), sample, exemplars),
    )
    return evolve(model, rhythm=evolve(rhythm, planned=model.rhythm.planned)), forms


def _typical_form(tunes: Sequence[Tune]) -> Template:
    """The form and rhythm of a tune with the commonest metre and repeats, of middling length."""
    kinds: dict[object, list[Tune]] = {}
    for tune in tunes:
        repeats = tuple(section.times for section in tune.form.pattern.sections)
        kinds.setdefault((tune.rhythm[0].metre.counted, repeats), []).append(tune)
    commonest = max(kinds.values(), key=len)
    length = median_low(len(tune.notes) for tune in commonest)
    typical = next(tune for tune in commonest if len(tune.notes) == length)
    return Template(
        "a typical tune", form_of(typical), typical.rhythm, tempo_of(typical), chords=typical.chords
    )
