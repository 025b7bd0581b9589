"""Actions on the list of tunes: taking an offered tune, opening files, and keeping a set."""

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.annotations import left_out_text
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Reading
from bagana.editor.action import Action, ActionCall, StateChange, suits
from bagana.editor.actions.edit import replaced
from bagana.editor.state import Draft, EditorState, Offer, StoredRef
from bagana.editor.uploads import uploaded_tunes
from bagana.requests.sources import typed_alphabet

_REMARKS_SHOWN = 20


def _offer(call: ActionCall) -> Offer:
    if call.state.offer is None:
        raise InputError("Nothing is on offer.")
    return call.state.offer


def _choice(call: ActionCall) -> StoredRef:
    tunes = _offer(call).tunes
    return tunes[call.number("choice", range(len(tunes)))]


def _draft(call: ActionCall) -> Draft:
    return call.state.numbered(call.number("draft", range(10**9)))


def take(call: ActionCall) -> StateChange:
    """Work on one of the tunes on offer."""
    offer, tune = _offer(call), _choice(call)
    if offer.is_rework:
        return replaced(call, evolve(call.store.tune(tune), title=call.tune.title), "Take an idea")
    return _open_tune(call, tune, is_from_file=offer.kind == "book")


def _open_tune(call: ActionCall, tune: StoredRef, is_from_file: bool) -> StateChange:
    """Open a tune. If it already has a draft, open that, with the user's changes."""
    state = call.state
    draft = next((d for d in state.drafts if tune in (d.source, d.tune)), None)
    if draft is None:
        state = state.adding(tune, source=tune if is_from_file else None)
        draft = state.drafts[-1]
    elif suits(call.style, call.store.tune(tune)) and state.style != draft.style:
        draft = evolve(draft, style=state.style)
    remarks: tuple[str, ...] = (
        ("This is the tune with your earlier changes.",) if draft.tune != tune else ()
    )
    if (read := call.store.tune(tune)).left_out:
        remarks += (f"{read.title}: {left_out_text(read)}",)
    return StateChange(state.with_draft(draft).showing(draft), f"Open {tune.name}", remarks)


def _with_kept(state: EditorState, tune: StoredRef) -> EditorState:
    for draft in state.drafts:
        if draft.tune == tune:
            return _moved_to_end(state, evolve(draft, is_kept=True))
    is_from_file = state.offer and state.offer.kind == "book"
    return state.adding(tune, is_kept=True, source=tune if is_from_file else None)


def _moved_to_end(state: EditorState, draft: Draft) -> EditorState:
    return evolve(state, drafts=(*(d for d in state.drafts if d.number != draft.number), draft))


def keep_offered(call: ActionCall) -> StateChange:
    """Add one offered tune to the set, or all of them with no `choice`. The offer stays open."""
    state = call.state
    for tune in [_choice(call)] if call.text("choice") else _offer(call).tunes:
        state = _with_kept(state, tune)
    return StateChange(state, "Add to the set")


def turn(call: ActionCall) -> StateChange:
    """Show other tunes of the offer."""
    offer = _offer(call)
    first = call.number("place", range(len(offer.tunes)))
    return StateChange(evolve(call.state, offer=evolve(offer, first=first)), "")


def dismiss(call: ActionCall) -> StateChange:
    old = call.state
    state = old.showing(old.draft) if old.current else evolve(old, offer=None)
    return StateChange(state, "Close the choices")


def show(call: ActionCall) -> StateChange:
    """Open another draft. That is an undo step only if it closes an offer."""
    draft = _draft(call)
    label = f"Open {draft.tune.name}" if call.state.offer else ""
    return StateChange(call.state.showing(draft), label)


def keep(call: ActionCall) -> StateChange:
    """Put a draft at the end of the set, or take it out."""
    draft = _draft(call)
    label = "Take out of the set" if draft.is_kept else "Add to the set"
    return StateChange(_moved_to_end(call.state, evolve(draft, is_kept=not draft.is_kept)), label)


def move(call: ActionCall) -> StateChange:
    """Swap a tune of the set with its neighbour."""
    draft, kept = _draft(call), call.state.kept
    place = kept.index(draft) + call.number("by", range(-1, 2)) if draft.is_kept else -1
    if not 0 <= place < len(kept):
        return StateChange(call.state, "")
    swaps = {draft: kept[place], kept[place]: draft}
    drafts = tuple(swaps.get(each, each) for each in call.state.drafts)
    return StateChange(evolve(call.state, drafts=drafts), "Reorder the set")


def copy(call: ActionCall) -> StateChange:
    [tune] = call.store.put_tunes(evolve(call.tune, title=f"{call.tune.title} (copy)"))
    state = call.state.adding(tune)
    draft = evolve(state.drafts[-1], locks=call.state.draft.locks)
    return StateChange(state.with_draft(draft).showing(draft), "Make a copy")


def remove(call: ActionCall) -> StateChange:
    removed, state = _draft(call), call.state
    state = evolve(state, drafts=tuple(draft for draft in state.drafts if draft != removed))
    if state.current == removed.number:
        offer = None if state.offer and state.offer.is_rework else state.offer
        state = evolve(state, current=None, offer=offer)
        if state.drafts and not state.offer:
            state = state.showing(state.drafts[-1])
    return StateChange(state, f"Delete {removed.tune.name}", ("Deleted. Undo brings it back.",))


def open_files(call: ActionCall) -> StateChange:
    reading = uploaded_tunes(call.uploads, call.progress, typed_alphabet(call.style))
    return opened(in_suitable_style(call, reading), reading)


def in_suitable_style(call: ActionCall, reading: Reading) -> ActionCall:
    """If the chosen style does not suit the tunes, switch to the newest style that does."""
    for style in (call.state.style, *(each.id for each in reversed(call.state.styles))):
        if all(suits(call.store.style(style)[0], tune) for tune in reading.tunes[:1]):
            return evolve(call, state=evolve(call.state, style=style))
    return call


def opened(call: ActionCall, reading: Reading) -> StateChange:
    """Open the tune that was read or, if there are several, offer them."""
    if not reading.tunes:
        raise InputError(str(reading.skipped[0]) if reading.skipped else "There is no tune there.")
    limits.EDITOR_BOOK.check(len(reading.tunes))
    tunes = call.store.put_tunes(*(evolve(t, tempo=tempo_of(t)) for t in reading.tunes))
    remarks = [f"Left out: {notice}" for notice in reading.skipped]
    remarks += (f"Guessed: {notice}" for notice in reading.guessed)
    if others := remarks[_REMARKS_SHOWN:]:
        remarks[_REMARKS_SHOWN:] = [f"And {len(others):,} more."]
    if tunes[1:]:
        change = StateChange(evolve(call.state, offer=Offer("book", tunes)), "Open tunes")
    else:
        change = _open_tune(call, tunes[0], is_from_file=True)
    return evolve(change, remarks=(*change.remarks, *remarks))


ACTIONS: dict[str, Action] = {
    "take": take,
    "keep-offered": keep_offered,
    "turn": turn,
    "dismiss": dismiss,
    "show": show,
    "keep": keep,
    "move": move,
    "copy": copy,
    "remove": remove,
    "open": open_files,
}
