"""Actions on styles: learning one, opening one, and choosing among them."""

from typing import Any

from attrs import evolve

from bagana.api.train import train
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.tune import Reading
from bagana.editor.action import Action, ActionCall, StateChange, suits
from bagana.editor.actions.compose import new_tunes
from bagana.editor.state import BUILT_IN, StoredRef
from bagana.editor.uploads import uploaded_style, uploaded_tunes
from bagana.models.portrait import portrait_of
from bagana.models.training import Training
from bagana.report.style_words import account, topics
from bagana.requests.sources import lacks_corpus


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
    raise InputError("There is no such style.")


def choose(call: ActionCall) -> StateChange:
    return in_style(call, _named_style(call), "Change the style")


def forget(call: ActionCall) -> StateChange:
    removed = _named_style(call)
    styles = tuple(style for style in call.state.styles if style != removed or style == BUILT_IN)
    state = evolve(call.state, styles=styles)
    return in_style(evolve(call, state=state), styles[-1], "Remove a style")


def open_style(call: ActionCall) -> StateChange:
    style = uploaded_style(call.uploads)
    remarks = tuple(map(str, lacks_corpus(style)))
    return _with_new_style(call, call.store.put_style(style), f"Open {style.name}", remarks)


def learn(call: ActionCall) -> StateChange:
    """Learn a style from uploaded files or, with `here`, from the tunes in the editor."""
    reading = (
        _open_tunes(call) if call.text("here") else uploaded_tunes(call.uploads, call.progress)
    )
    limits.EDITOR_CORPUS.check(sum(len(tune.notes) for tune in reading.tunes))
    name = call.text("name") or (call.uploads[0].stem if len(call.uploads) == 1 else "My tunes")
    taken = {style.name for style in call.state.styles}
    names = (f"{name} {n}" if n > 1 else name for n in range(1, len(taken) + 2))
    name = next(each for each in names if each not in taken)
    training = train(reading, name=name, progress=call.progress)
    stored = call.store.put_style(training.style, _account(training))
    return _with_new_style(call, stored, f"Learn {name}")


def _open_tunes(call: ActionCall) -> Reading:
    """The tunebook that is open, or else the drafts with the open tune's kind of notes."""
    if (offer := call.state.offer) and offer.kind == "book":
        return Reading(tuple(map(call.store.tune, offer.tunes)))
    tunes = (call.store.tune(draft.tune) for draft in call.state.drafts)
    return Reading(tuple(tune for tune in tunes if bool(tune.key) == bool(call.tune.key)))


def _with_new_style(
    call: ActionCall, style: StoredRef, label: str, remarks: tuple[str, ...] = ()
) -> StateChange:
    """Add a style to the latest state, since another tab may have changed it during learning."""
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
            "Left out": list(map(str, training.skipped)),
            "Guessed": list(map(str, training.guessed)),
            "Learned": [tune.title for tune in training.tunes],
        },
    }


ACTIONS: dict[str, Action] = {
    "style": choose,
    "forget-style": forget,
    "open-style": open_style,
    "learn": learn,
}
