"""Actions on the user's own tunes: the set, its order, and the other drafts."""

from attrs import evolve

from bagana.editor.action import Action, ActionCall, StateChange
from bagana.editor.state import Draft, EditorState
from bagana.editor.titles import copy_title


def _draft(call: ActionCall) -> Draft:
    return call.state.numbered(call.number("draft", range(10**9)))


def shown(call: ActionCall, draft: Draft) -> EditorState:
    """The state with a draft open, in the style that it was last worked in if that suits it."""
    style = call.style_for(call.store.tune(draft.tune), draft.style)
    return call.state.showing(evolve(draft, style=style))


def moved_to_end(state: EditorState, draft: Draft) -> EditorState:
    return evolve(state, drafts=(*(d for d in state.drafts if d.number != draft.number), draft))


def show(call: ActionCall) -> StateChange:
    return StateChange(shown(call, _draft(call)), "")


def keep(call: ActionCall) -> StateChange:
    """Put a draft at the end of the set, or take it out."""
    draft = _draft(call)
    label = "Take out of the set" if draft.is_kept else "Add to the set"
    return StateChange(moved_to_end(call.state, evolve(draft, is_kept=not draft.is_kept)), label)


def move(call: ActionCall) -> StateChange:
    """Move a tune of the set to a `place`, counted from 1, or `by` one place."""
    draft, kept = _draft(call), list(call.state.kept)
    if not draft.is_kept:
        return StateChange(call.state, "")
    if call.text("by"):
        place = kept.index(draft) + call.number("by", range(-1, 2))
    else:
        place = call.number("place", range(1, len(kept) + 1)) - 1
    kept.remove(draft)
    kept.insert(max(place, 0), draft)
    order = iter(kept)
    drafts = tuple(next(order) if each.is_kept else each for each in call.state.drafts)
    return StateChange(evolve(call.state, drafts=drafts), "Reorder the set")


def empty_set(call: ActionCall) -> StateChange:
    drafts = tuple(evolve(draft, is_kept=False) for draft in call.state.drafts)
    remark = "The set is empty. Its tunes are among your drafts."
    return StateChange(evolve(call.state, drafts=drafts), "Empty the set", (remark,))


def copy(call: ActionCall) -> StateChange:
    [tune] = call.store.put_tunes(evolve(call.tune, title=copy_title(call.state, call.tune.title)))
    state = call.state.adding(tune)
    draft = evolve(state.drafts[-1], locks=call.state.draft.locks)
    return StateChange(state.showing(draft), "Make a copy")


def _keeping_only(call: ActionCall, drafts: tuple[Draft, ...], label: str) -> StateChange:
    state = evolve(call.state, drafts=drafts)
    if state.current and call.state.draft not in drafts:
        offer = None if state.offer and state.offer.is_rework else state.offer
        state = evolve(state, current=None, offer=offer)
        if drafts and not offer:
            state = shown(evolve(call, state=state), drafts[-1])
    return StateChange(state, label, ("Deleted. Undo brings it back.",))


def remove(call: ActionCall) -> StateChange:
    removed = _draft(call)
    others = tuple(draft for draft in call.state.drafts if draft != removed)
    return _keeping_only(call, others, f"Delete {removed.tune.name}")


def remove_drafts(call: ActionCall) -> StateChange:
    """Delete every tune that is not in the set."""
    return _keeping_only(call, call.state.kept, "Delete the drafts")


ACTIONS: dict[str, Action] = {
    "show": show,
    "keep": keep,
    "move": move,
    "empty-set": empty_set,
    "copy": copy,
    "remove": remove,
    "remove-drafts": remove_drafts,
}
