"""Actions on styles: learning one, opening one, renaming one, and choosing among them."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from attrs import evolve

from bagana.api.train import train
from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.tunes.tune import Reading
from bagana.editor.action import Action, ActionCall, StateChange, suits
from bagana.editor.actions.compose import new_tunes
from bagana.editor.collections import installed_collections
from bagana.editor.state import BUILT_IN, EditorState, StoredRef
from bagana.editor.store import Store
from bagana.editor.uploads import uploaded_style, uploaded_tunes
from bagana.formats.safe_text import one_line
from bagana.models.portrait import portrait_of
from bagana.models.style import Style
from bagana.models.training import Training
from bagana.report.style_words import account, topics
from bagana.requests.sources import tunes_of

_LONGEST_NAME = 60


def in_style(call: ActionCall, style: StoredRef, label: str) -> StateChange:
    """Choose a style. If it suits nothing that is on the page, compose new tunes in it."""
    state = call.state.in_style(style)
    if state.offer and state.offer.kind == "book":
        return StateChange(state, label)
    is_open = state.current and (not state.offer or state.offer.is_rework)
    if is_open and suits(call.store.style(style.id)[0], call.tune):
        return StateChange(state.edited(style=style.id), label)
    return StateChange(evolve(state, offer=None), label, then=new_tunes)


def _named_style(call: ActionCall) -> StoredRef:
    for style in call.state.styles:
        if style.id == call.text("style"):
            return style
    raise InputError("That style is no longer in the list.")


def choose(call: ActionCall) -> StateChange:
    style = _named_style(call)
    call.store.style(style.id)  # Raises if it is damaged.
    return in_style(call, style, "Change the style")


def newest_whole(store: Store, state: EditorState) -> StoredRef:
    """The newest style that is not damaged."""
    return next(style for style in state.styles[::-1] if store.has_style(style.id))


def forget(call: ActionCall) -> StateChange:
    """Remove the named style, or else the chosen one."""
    removed = _named_style(call).id if call.text("style") else call.state.style
    styles = tuple(style for style in call.state.styles if style.id != removed or style == BUILT_IN)
    state, label = evolve(call.state, styles=styles), "Remove a style"
    if removed != state.style:
        return StateChange(state, label)
    return in_style(evolve(call, state=state), newest_whole(call.store, state), label)


def rename(call: ActionCall) -> StateChange:
    """A style's id covers its name, so whatever refers to the style moves to the new id."""
    old, name, state = _named_style(call), _tidied(call.text("name")), call.state
    if old == BUILT_IN:
        raise InputError("The built-in style keeps its name.")
    if not name:
        raise InputError("A style needs a name. Type one.")
    if name == old.name:
        return StateChange(state, "")
    if any(style.name == name for style in state.styles):
        raise InputError(f"You have a style called “{name}” already. Type another name.")
    style, how_learned = call.store.style(old.id)
    new = call.store.put_style(evolve(style, name=name), how_learned)
    state = evolve(
        state,
        style=new.id if state.style == old.id else state.style,
        styles=tuple(new if each == old else each for each in state.styles),
        drafts=tuple(evolve(d, style=new.id) if d.style == old.id else d for d in state.drafts),
    )
    return StateChange(state, "Rename a style")


def _tidied(name: str) -> str:
    return one_line(name)[:_LONGEST_NAME].strip()


def stored(store: Store, style: Style, how_learned: dict[str, Any] | None = None) -> StoredRef:
    """Store a style, with a number after its name if another style has that name."""
    listed = store.snapshot().state.styles
    names = (f"{style.name} {n}" if n > 1 else style.name for n in count(1))
    refs = (store.put_style(evolve(style, name=name), how_learned) for name in names)
    return next(ref for ref in refs if ref in listed or all(s.name != ref.name for s in listed))


def cautions(style: Style) -> tuple[str, ...]:
    """What to know of a style that came without its companion file."""
    why = (
        f"The style “{style.name}” came without the tunes that it learned from, so new tunes are "
        "not checked for passages copied from them. If you have its private copy, or its "
        ".melodies.json file, open the style with that."
    )
    return (why,) if style.lacks_companion else ()


def open_style(call: ActionCall) -> StateChange:
    style = uploaded_style(call.uploads)
    ref = stored(call.store, style)
    remarks = (f"Opened the style “{ref.name}”.", *cautions(style))
    return _with_new_style(call, ref, f"Open {ref.name}", remarks)


def learn(call: ActionCall) -> StateChange:
    """Learn a style from uploaded files, a `collection` or, with `here`, the editor's tunes."""
    name, reading = _source(call)
    limits.EDITOR_CORPUS.check(sum(len(tune.notes) for tune in reading.tunes))
    metre = call.text("metre") or None
    name = _tidied(call.text("name") or (f"{name} in {metre}" if metre else name))
    training = train(reading, name=name, metre=metre, progress=call.progress)
    ref = stored(call.store, training.style, _account(training))
    return _with_new_style(call, ref, f"Learn {ref.name}")


def _source(call: ActionCall) -> tuple[str, Reading]:
    """The tunes to learn from, and what they are called together."""
    if title := call.text("collection"):
        if title not in (known := installed_collections()):
            raise unknown("collection", title, known)
        return title, tunes_of(known[title], {}, progress=call.progress)
    if call.text("here"):
        return _open_tunes(call)
    reading = uploaded_tunes(call.uploads, call.progress)
    return call.text("folder") or _together([upload.stem for upload in call.uploads]), reading


def _open_tunes(call: ActionCall) -> tuple[str, Reading]:
    """The tunebook that is open, or else the drafts with the open tune's kind of notes."""
    if (offer := call.state.offer) and offer.kind == "book":
        name = offer.title or _together([tune.name for tune in offer.tunes])
        return name, Reading(tuple(map(call.store.tune, offer.tunes)))
    every = (call.store.tune(draft.tune) for draft in call.state.drafts)
    tunes = tuple(tune for tune in every if bool(tune.key) == bool(call.tune.key))
    return _together([tune.title for tune in tunes]), Reading(tunes)


def _together(names: Sequence[str]) -> str:
    return f"{names[0][:40]} and {len(names) - 1:,} more" if names[1:] else "".join(names)


def _with_new_style(
    call: ActionCall, style: StoredRef, label: str, remarks: tuple[str, ...] = ()
) -> StateChange:
    """Add a style to the latest state, since the user may have worked on during learning."""
    call.store.style(style.id)  # Loading is slow, so it comes before the state is read.
    snapshot = call.store.snapshot()
    change = in_style(evolve(call, state=snapshot.state), style, label)
    return evolve(change, remarks=remarks, revision=snapshot.revision)


def _account(training: Training) -> dict[str, Any]:
    """What was learned, and what became of each tune, in words."""
    found = topics(training.style, portrait_of(training.style, training.tunes))
    return {
        "summary": [account(training.tally), *(notice.why for notice in training.notices)],
        "topics": [(topic.heading, topic.text) for topic in found],
        "lists": {
            "Left out": list(map(str, training.left_out)),
            "Guessed": list(map(str, training.guessed)),
            "Learned": [tune.title for tune in training.tunes],
        },
    }


ACTIONS: dict[str, Action] = {
    "style": choose,
    "forget-style": forget,
    "rename-style": rename,
    "open-style": open_style,
    "learn": learn,
}
