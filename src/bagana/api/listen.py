"""`listen` and `pool_answers`: a blind test of new tunes against real ones, and its result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Unpack

import numpy as np

from bagana.api.compose import generate
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.tune import Notice
from bagana.listening.fairness import check_style, fair_tunes
from bagana.listening.gathering import files_among
from bagana.listening.pairs import ListeningTest, TunePair, secret_id
from bagana.listening.partners import Partners
from bagana.listening.pooling import PooledAnswers, pooled
from bagana.models.corpus import selection
from bagana.pieces.piece import Piece
from bagana.requests.keywords import Option, checked
from bagana.requests.options import PathLike, Seed, SelectOptions, StyleLike, TunesLike
from bagana.requests.sources import (
    each_of,
    files_read,
    paths_among,
    selected,
    style_files,
    style_of,
    tunes_of,
    typed_alphabet,
)
from bagana.runs.batch import chosen_seed
from bagana.runtime.progress import OnProgress, Progress, quiet

_USUAL_PAIRS = 10


@checked
def listen(
    *real: TunesLike,
    style: Annotated[StyleLike | None, Option("The trained style to test.", "FILE")] = None,
    count: Annotated[int | None, Option(f"How many pairs. Default: {_USUAL_PAIRS}.", "N")] = None,
    seed: Seed = None,
    progress: OnProgress = quiet,
    **options: Unpack[SelectOptions],
) -> ListeningTest:
    r"""Pair real tunes that the style did not learn with new ones, for listeners to tell apart.

    The `seed` decides the tunes, but never their sides. `write` saves the test as a page, with
    its secret key beside it.

    >>> abc = "X:1\nM:2/4\nL:1/8\nK:D\n{}|]\n\n".format
    >>> _ = Path("learned.abc").write_text(abc("DEFG|A2FA|GFEG|F2D2") + abc("AFDF|E2GE|FAGE|D4"))
    >>> _ = Path("real.abc").write_text(abc("d2AB|A2D2|BdcE|E2D2"))
    >>> test = bagana.listen("real.abc", style=bagana.train("learned.abc"), seed=1)
    >>> [path.name for path in bagana.write(test, "test.html")]
    ['test.html', 'test.key.json']
    """
    wanted = _USUAL_PAIRS if count is None else count
    if wanted < 1:
        raise InputError(f"The count is {wanted}. Ask for 1 pair or more.", "count")
    limits.TEST_PAIRS.check(wanted)
    tested, seed = style_of(style), chosen_seed(seed)
    check_style(tested)
    alphabet = selection.stated_alphabet(options.get("alphabet")) or typed_alphabet(tested)
    whole = tunes_of(real, options, alphabet, progress)
    reading = selected(whole, options)
    fair, unfair = fair_tunes(reading.tunes, tested)
    skipped, random = [*reading.skipped, *unfair], np.random.default_rng(seed)

    def compose(metre: Metre, mode: str | None, form: str | None, bars: int | None) -> Piece:
        own = int(random.integers(10**9))
        return generate(style=tested, seed=own, metre=metre, mode=mode, form=form, bars=bars).piece

    partners, pairs = Partners(compose), list[TunePair]()
    for tune in (fair[place] for place in random.permutation(len(fair))):
        progress(Progress("Composing", len(pairs) / min(wanted, len(fair))))
        if new := partners.take(tune):
            pairs.append(TunePair.of(tune, new, tested))
        else:
            skipped.append(selection.left_out(tune, "The style composed nothing of its length."))
        if len(pairs) == wanted:
            break
    if not pairs:
        purpose = "test against. Give real tunes that the style did not learn"
        raise selection.no_tunes_error(purpose, skipped, paths_among(real))
    why = f"Too few of the real tunes can be used, so it has {len(pairs)} of {wanted} pairs."
    notices = (Notice("The test", why),) if len(pairs) < wanted else ()
    inputs = (*files_read(real, whole), *style_files(tested))
    told = notices, tuple(skipped), reading.guessed
    return ListeningTest(secret_id(), seed, tuple(pairs), *told, inputs)


@checked
def pool_answers(*paths: PathLike | Iterable[PathLike]) -> PooledAnswers:
    """Pool the answers that listeners saved from one test's page, in these files and folders.

    The test's key is sought among them, then beside them, and then in the working folder.

    A made-up key, and one made-up answer:

    >>> _ = Path("test.key.json").write_text(
    ...     '{"format": "bagana-listening-key", "version": 1, "test": "t", '
    ...     '"pairs": [{"pair": "p", "real": "b"}]}'
    ... )
    >>> _ = Path("answers.json").write_text(
    ...     '{"format": "bagana-answers", "version": 1, "test": "t", "listener": "l", "saved": "", '
    ...     '"known": [], "answers": [{"pair": "p", "real": "b", "liking": {"a": 2, "b": 4}}]}'
    ... )
    >>> bagana.pool_answers("answers.json").real_liking
    Estimate(value=4.0, low=None, high=None)
    """
    return pooled(files_among(list(map(Path, each_of(paths)))))
