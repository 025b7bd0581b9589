"""Actions that change the open tune by hand."""

from fractions import Fraction

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.music.instrument import sound_named
from bagana.core.music.pitch import Pitch
from bagana.core.music.tunings import temperament_of, tuning_of
from bagana.core.tunes import editing, retyping
from bagana.core.tunes.arrangement import BASS, arrangement_named
from bagana.core.tunes.editing import strings_of
from bagana.core.tunes.playability import given_to, moved_text, tune_for
from bagana.core.tunes.tempo import at_tempo, tempo_of
from bagana.core.tunes.to_template import as_template
from bagana.core.tunes.transposing import key_near, transposed
from bagana.core.tunes.tune import Tune
from bagana.editor.action import Action, ActionCall, StateChange, instrument_named, sentences, suits
from bagana.editor.actions.compose import selected_notes
from bagana.formats.audio.performance import performance_of
from bagana.formats.notation.markings import tempo_mark
from bagana.formats.safe_text import one_line
from bagana.formats.stored.instrument_file import instrument_from_bytes
from bagana.formats.text.scala import scala_scale
from bagana.formats.verse.reader import read_poem
from bagana.pieces.spelling import Spelling
from bagana.requests.playing import NONE
from bagana.requests.request import AUTO
from bagana.runs.finishing import has_same_music, playing_remarks

TEMPOS = range(20, 401)
_DOWN_OR_UP = range(-1, 2)


def replaced(call: ActionCall, tune: Tune, label: str, **changes: str) -> StateChange:
    """Replace the open tune with an edited version. Each lock stays on its note."""
    if tune == call.tune:
        return StateChange(call.state, "")
    locks = editing.same_notes(call.tune, call.state.draft.locks, tune)
    if len(locks) < len(call.state.draft.locks):
        raise InputError("That would take out a locked note. Unlock it first.")
    # Raises if the edit took a note out of the range that can be written.
    performance_of(evolve(tune, arrangement=None))
    if tune.arrangement and not has_same_music(tune, call.tune):
        tune = _arranged(call, tune, tune.arrangement.kind)
    [saved] = call.store.put_tunes(tune)
    known = set(playing_remarks(call.tune))
    remarks = sentences(why for why in playing_remarks(tune) if why not in known)
    return StateChange(call.state.edited(tune=saved, locks=locks, **changes), label, remarks)


def _arranged(call: ActionCall, tune: Tune, kind: str | None) -> Tune:
    from bagana.arrange.arranging import arrangement_for

    return tune.with_arrangement(arrangement_for(tune, kind, call.style.harmony) if kind else None)


def _note(call: ActionCall) -> int:
    return call.number("note", range(len(call.tune.notes)))


def note(call: ActionCall) -> StateChange:
    """Move the selected note by a `step` or by a semitone (`alter`), or set it by `name`."""
    tune, at = call.tune, _note(call)
    if call.text("step"):
        symbol = editing.stepped(tune, at, call.number("step", range(-7, 8)))
    elif call.text("alter"):
        symbol = editing.altered(tune, at, call.number("alter", _DOWN_OR_UP))
    else:
        symbol = editing.symbol_named(tune, at, call.text("name"))
    return replaced(call, editing.with_note(tune, at, symbol), "Change a note")


def split(call: ActionCall) -> StateChange:
    return replaced(call, editing.split_note(call.tune, _note(call)), "Split a note")


def join(call: ActionCall) -> StateChange:
    return replaced(call, editing.join_with_next(call.tune, _note(call)), "Join two notes")


def rest(call: ActionCall) -> StateChange:
    return replaced(call, editing.silenced(call.tune, _note(call)), "Make a note a rest")


def fill(call: ActionCall) -> StateChange:
    return replaced(call, editing.with_rest_filled(call.tune, _note(call)), "Fill a rest")


def lock(call: ActionCall) -> StateChange:
    """Lock the selected note, or else the selected bars; or unlock them, if all are locked."""
    notes = {_note(call)} if call.text("note") else selected_notes(call)
    old = set(call.state.draft.locks)
    locks, label = (old - notes, "Unlock") if notes <= old else (old | notes, "Lock")
    return StateChange(call.state.edited(locks=tuple(sorted(locks))), label)


def title(call: ActionCall) -> StateChange:
    if not (text := one_line(call.text("title"))):
        raise InputError("A tune needs a title. Type one.")
    return replaced(call, evolve(call.tune, title=text), "Change the title")


def composer(call: ActionCall) -> StateChange:
    tune = retyping.with_composer(call.tune, one_line(call.text("composer")))
    return replaced(call, tune, "Change the composer")


def verse(call: ActionCall) -> StateChange:
    """Change the words of one verse under the notes, or add the next verse."""
    number = call.number("verse", range(len(call.tune.words) + 1))
    tune = retyping.with_verse_typed(call.tune, number, one_line(call.text("words")))
    return replaced(call, tune, "Change the words")


def new_words(call: ActionCall) -> StateChange:
    """Put a whole text under the tune, in place of its words."""
    from bagana.compose.song.verses import under_tune

    poem = read_poem(call.text("words"))
    sung, misfits = under_tune(as_template(call.tune), poem, call.style.forms)
    change = replaced(call, evolve(call.tune, **sung.annotations), "Change the words")
    return evolve(change, remarks=(*change.remarks, *sentences((*misfits, *poem.guessed))))


def further_verses(call: ActionCall) -> StateChange:
    """Change the words that stand after the music."""
    lines = tuple(map(one_line, call.text("words").splitlines()))
    return replaced(call, evolve(call.tune, further_verses=lines), "Change the words")


def key(call: ActionCall) -> StateChange:
    """Change the tonic or mode; or, with `octave`, move the tune up or down an octave.

    Every key is the one nearest to where the tune first lay, however many were tried on the way.
    """
    if (old := call.tune.key) is None:
        raise InputError("Fingers have no key. They sound as they are tuned.")
    home = Pitch.parse(call.state.draft.home or str(old.tonic))
    if call.text("octave"):
        steps = 7 * call.number("octave", _DOWN_OR_UP)
        home, tonic = (evolve(pitch, step=pitch.step + steps) for pitch in (home, old.tonic))
        new = evolve(old, tonic=tonic)
    else:
        new = key_near(evolve(old, tonic=home), f"{call.text('tonic')} {call.text('mode')}")
    return replaced(call, transposed(call.tune, new), "Change the key", home=str(home))


def tuning(call: ActionCall) -> StateChange:
    """Tune by a name, by typed notes, cents or hertz, or by an uploaded Scala file."""
    tune, text = call.tune, call.text("tuning")
    given = next((scala_scale(each.data, one_line(each.name)) for each in call.uploads), text)
    if tune.key:
        tune = evolve(tune, temperament=temperament_of(given or NONE, tune.key))
    elif suits(call.style, tune):
        tune = evolve(tune, tuning=Spelling.of(call.style, None, given or None).tuning)
    else:
        tune = evolve(tune, tuning=tuning_of(given, strings_of(tune)))
    return replaced(call, tune, "Change the tuning")


def instrument(call: ActionCall) -> StateChange:
    """Give the tune to a named instrument or an uploaded one, in a key that fits; or to none."""
    uploaded = (instrument_from_bytes(each.data, each.stem) for each in call.uploads)
    chosen = next(uploaded, None) or instrument_named(call)
    tune = tune_for(chosen, call.tune) if chosen else given_to(call.tune, None)
    change = replaced(call, tune, "Change the instrument", home="")
    return evolve(change, remarks=(*sentences(moved_text(call.tune.key, tune)), *change.remarks))


def arrange(call: ActionCall) -> StateChange:
    """Add voices of some `kind`, or take them away. A bass gets chords to go by, too."""
    from bagana.models.harmony.finding import find_chords

    tune, kind = call.tune, arrangement_named(call.text("kind"))
    if kind == BASS and not tune.chords:
        tune = retyping.with_chords(tune, find_chords(tune, call.style.harmony))
    return replaced(call, _arranged(call, tune, kind), "Change the voices")


def beat_of(tune: Tune) -> tuple[Fraction, int]:
    """The tune's beat in quarter notes, and how many go to a minute."""
    return tempo_mark(tempo_of(tune), tune.rhythm[0].metre)


def tempo(call: ActionCall) -> StateChange:
    quarters = float(beat_of(call.tune)[0] * call.number("tempo", TEMPOS))
    return replaced(call, at_tempo(call.tune, quarters), "Change the tempo")


def sound(call: ActionCall) -> StateChange:
    chosen = sound_named(call.text("sound"))
    return replaced(call, evolve(call.tune, sound=chosen), "Change the sound")


def chords(call: ActionCall) -> StateChange:
    """Set the typed chords, find chords ("auto"), or remove them."""
    from bagana.models.harmony.finding import find_chords

    tune, text = call.tune, call.text("chords")
    if text.lower() == AUTO:
        tune = retyping.with_chords(tune, find_chords(tune, call.style.harmony))
    elif text.lower() in ("", NONE):
        tune = retyping.with_chords(tune, ())
    else:
        tune = retyping.with_chords_typed(tune, text)
    return replaced(call, tune, "Change the chords")


def pickup_chord(call: ActionCall) -> StateChange:
    tune = retyping.with_pickup_chord(call.tune, call.text("chord"))
    return replaced(call, tune, "Change the chords")


def revert(call: ActionCall) -> StateChange:
    """Back to the tune as its file had it."""
    original = call.state.draft.source or call.state.draft.tune
    return StateChange(call.state.edited(tune=original, locks=(), home=""), "Back to the original")


ACTIONS: dict[str, Action] = {
    "note": note,
    "split": split,
    "join": join,
    "rest": rest,
    "fill": fill,
    "lock": lock,
    "title": title,
    "composer": composer,
    "verse": verse,
    "new-words": new_words,
    "further-verses": further_verses,
    "key": key,
    "tuning": tuning,
    "tempo": tempo,
    "sound": sound,
    "instrument": instrument,
    "arrange": arrange,
    "chords": chords,
    "pickup-chord": pickup_chord,
    "revert": revert,
}
