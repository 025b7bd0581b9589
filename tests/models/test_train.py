"""Training, against a known chain and against each definition worked out by brute force."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.rhythm import plain_rhythm
from bagana.core.tunes.tune import Tune
from bagana.models.chain.fit import learn_chain
from bagana.models.chain.rare_words import WordTest, log_at_most, rare_words
from bagana.models.corpus.flat import FlatCorpus
from bagana.models.style import Style
from bagana.models.train import learn_style
from bagana.pieces.metrics import cross_entropy

PATTERNS = ("A", "||: A :||", "||: A :||x3 B A", "||: A [1 B :|| [2 C ||", "A Fine ||: B :|| D.C.")
PLANTED = {(1, 3), (2, 2, 4), (4, 0, 1), (3, 1, 0)}
WEIGHTS = np.array(
    [[3, 2, 1, 1, 2], [1, 2, 4, 2, 1], [2, 1, 3, 2, 3], [1, 3, 2, 1, 2], [4, 1, 1, 2, 1]]
)


def tune(notes, form=None):
    form = form or Form.through_composed(len(notes))
    return Tune("Secret title", form, tuple(notes), plain_rhythm([len(notes)]))


def random_corpus(seed, count):
    """Tunes in assorted forms, on 2 to 5 symbols, that shun a few words."""
    rng = random.Random(seed)
    size = rng.randint(2, 5)
    lengths = rng.choices((2, 3, 4), k=2)
    shunned = {tuple(rng.choices(range(size), k=n)): rng.choice([1e-6, 0.05]) for n in lengths}
    tunes = {}
    for _ in range(count):
        pattern = rng.choice(PATTERNS) if seed % 4 else "A"
        names = [name for name in "ABC" if name in pattern.split()]
        form = Form.parse(pattern, {name: rng.choice([1, 2, 9, 80]) for name in names})
        free = [rng.randrange(size)]
        while len(free) < form.free_count:
            ends = [[(*free[-n:], note) for n in (1, 2, 3)] for note in range(size)]
            free += rng.choices(range(size), [min(shunned.get(w, 1) for w in e) for e in ends])
        if len(form.played) > 1:
            new = tune([free[note] for note, _ in form.sources], form)
            tunes[new.notes] = new
    return list(tunes.values()), tuple(range(size))


def census(tunes, length):
    """Words over each distinct tuple of written notes that is heard."""
    return Counter(
        tuple(t.notes[i] for i in window)
        for t in tunes
        for window in {t.form.played[i : i + length] for i in range(len(t.form.played))}
        if len(window) == length
    )


@pytest.fixture(scope="module")
def planted():
    """A style learned from a chain with planted words, and that chain's true pair frequencies."""
    chain = np.broadcast_to(WEIGHTS, (5, 5, 5)).astype(float)
    for word in PLANTED:
        chain[(..., *word)] = 0
    chain /= chain.sum(axis=2, keepdims=True)
    pairs = np.full((5, 5), 1 / 25)
    for _ in range(500):
        pairs = np.einsum("ab,abc->bc", pairs, chain)
    rng = np.random.default_rng(1)
    columns = list(divmod(rng.choice(25, 2000, p=pairs.ravel()), 5))
    for _ in range(98):
        edges = chain[columns[-2], columns[-1]].cumsum(axis=1)
        columns.append((rng.random((2000, 1)) > edges).sum(axis=1))
    tunes = [tune(row) for row in np.array(columns).T.tolist()]
    return learn_chain(tunes, np.arange(len(tunes))).chain, pairs


def test_a_known_chain_and_its_entropy_are_recovered(planted):
    style, pairs = planted
    matrix = pairs / pairs.sum(axis=1, keepdims=True)
    entropy = -(pairs[pairs > 0] * np.log2(matrix[pairs > 0])).sum()
    assert np.abs(style.transitions - matrix).max() < 0.01
    assert style.mean_xe == pytest.approx(entropy, abs=0.005)


def test_the_planted_words_are_found_and_no_others(planted):
    assert {word.notes for word in planted[0].unwords} == PLANTED


def brute_force_words(tunes, alphabet, lengths, alpha):
    letters = Counter(note for t in tunes for note in t.notes)
    unwords, antipatterns = {}, {}
    for n in range(2, max(lengths) + 1):
        counts, shorter = census(tunes, n), census(tunes, n - 1)
        windows = counts.total()
        for word in product(alphabet, repeat=n):
            q, seen = math.prod(letters[s] / letters.total() for s in word), counts[word]
            if not 0 < q < 1 or seen > windows * q:
                continue
            p = sum(
                math.exp(
                    math.log(math.comb(windows, k))
                    + k * math.log(q)
                    + (windows - k) * math.log(1 - q)
                )
                for k in range(seen + 1)
            )
            parts = (word[i:j] for i in range(n) for j in range(i + 1, n + 1))
            if p >= alpha / len(alphabet) ** n:
                continue
            if not seen and shorter[word[1:]] and shorter[word[:-1]]:
                unwords[word] = (0, windows * q, p)
            if seen and not any(part in antipatterns for part in parts):
                antipatterns[word] = (seen, windows * q, p)
    return [
        {w: v for w, v in found.items() if len(w) in lengths} for found in (unwords, antipatterns)
    ]


def test_rare_words_equal_a_brute_force_run_of_the_test():
    met = Counter()
    for seed in range(36):
        tunes, alphabet = random_corpus(seed, 60)
        lengths, alpha = [((2, 3), 0.01), ((3,), 0.2), ((2, 4), 0.9)][seed % 3]
        found = rare_words(FlatCorpus.of(tunes, alphabet), WordTest(lengths, alpha))
        wanted = brute_force_words(tunes, alphabet, lengths, alpha)
        for kind, words in enumerate(found):
            assert {word.notes for word in words} == wanted[kind].keys()
            for word in words:
                figures = word.observed, word.expected, word.p_value
                assert figures == pytest.approx(wanted[kind][word.notes], rel=1e-5, abs=1e-300)
                met[kind, len(word.notes)] += 1
    assert met.keys() == set(product((0, 1), (2, 3, 4)))


@pytest.mark.parametrize("count", [0, 1, 30, 700, 990])
def test_the_binomial_tail_is_exact(count):
    tail = Fraction(sum(math.comb(4000, k) * 3 ** (4000 - k) for k in range(count + 1)), 4**4000)
    exact = math.log(tail.numerator) - math.log(tail.denominator)
    assert log_at_most(count, 4000, 0.25) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_counts_run_over_each_expansion(seed):
    tunes, alphabet = random_corpus(seed, 20)
    pairs = census(tunes, 2)
    style = learn_style(tunes, alphabet).style
    assert style.counts.tolist() == [[pairs[a, b] for b in alphabet] for a in alphabet]


@pytest.mark.parametrize("seed", range(4))
def test_leaving_one_out_equals_retraining_without_it(seed):
    tunes, alphabet = random_corpus(seed, 8)
    learned = learn_style(tunes, alphabet)
    for left, bits in zip(tunes, learned.held_out, strict=True):
        others = learn_chain(
            [t for t in tunes if t is not left], np.arange(len(tunes) - 1), alphabet
        ).chain
        assert bits == pytest.approx(
            cross_entropy(Style("others", (others,)), left.form, left.notes), abs=1e-12
        )
        assert (learned.style.without(left.notes, left.form).counts == others.counts).all()
    assert learned.style.mean_xe == pytest.approx(np.mean(learned.held_out))


def test_smoothing_by_hand_with_a_symbol_that_nothing_follows():
    learned = learn_style([tune("aab"), tune("abc")])
    rows = [[4 / 12, 7 / 12, 1 / 12], [1 / 6, 1 / 6, 4 / 6], [1 / 3] * 3]
    assert learned.style.transitions == pytest.approx(np.array(rows))
    assert learned.held_out[1] == pytest.approx(-math.log2(4 / 9 * 1 / 3) / 2)


def test_a_lone_tune_is_scored_by_its_own_model():
    lone = tune("abababac")
    style = learn_style([lone]).style
    assert style.mean_xe == pytest.approx(cross_entropy(style, lone.form, lone.notes))


def longest_shared(played, others):
    text, run = "|".join(others), 0
    for start in range(len(played)):
        while start + run < len(played) and played[start : start + run + 1] in text:
            run += 1
    return run


@pytest.mark.parametrize("seed", range(5))
def test_the_copy_limit_is_the_median_of_what_tunes_share(seed):
    rng = random.Random(seed)
    stock = rng.choices("abcdefgh", k=400)
    rows = []
    for _ in range(40):
        start = rng.randrange(380)
        rows.append(rng.choices("abcdefgh", k=20) + stock[start : start + rng.randint(10, 40)])
    tunes = [tune(row, Form.parse("||: A :||", {"A": len(row)})) for row in rows]
    played = ["".join(t.played) for t in tunes]
    runs = sorted(longest_shared(p, [o for o in played if o is not p]) for p in played)
    assert runs[20] > 6
    assert learn_style(tunes).style.max_copy == runs[20]


@pytest.mark.parametrize("rows", [["ab" * 10], ["aaaaaaaa"], ["abcabcabcacb", "cbcbcba"]])
def test_the_copy_limit_leaves_most_of_a_tiny_corpus_s_style_open(rows):
    style = learn_style([tune(row) for row in rows]).style
    text, length = "|".join(rows), style.max_copy + 1
    passages = {text[i : i + length] for i in range(len(text) - length + 1)}
    forbidden = sum(
        text.count(word[0])
        / len("".join(rows))
        * math.prod(style.transitions[style.places[a], style.places[b]] for a, b in pairwise(word))
        for word in passages
        if "|" not in word
    )
    assert forbidden <= 0.25
    assert style.max_copy <= max(map(len, rows))


def test_the_default_template_is_a_typical_form_with_nothing_of_its_tune():
    cycles = [tune(range(n), Form.parse("||: A :||", {"A": n})) for n in (4, 30, 9)]
    template = learn_style([tune(range(12)), *cycles]).style.template
    assert template.form.played == cycles[2].form.played
    assert (template.melody, template.pins) == (None, ())
    assert "Secret" not in template.title


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "between 0 and 1"),
        ({"alpha": math.nan}, "between 0 and 1"),
        ({"lengths": (1, 2)}, "2 or more"),
        ({"lengths": (9,)}, "the limit is 8"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        WordTest(**options)


def test_too_many_symbols_are_refused():
    with pytest.raises(InputError, match="Too many symbols"):
        learn_style([tune(range(300))])
