"""Joins two changes that were made to one state at once, such as a rename and new tunes."""

from typing import Any, TypeVar

from attrs import evolve, fields_dict

from bagana.core.errors import InputError
from bagana.editor.state import Draft, EditorState
from bagana.editor.store import Store

_T = TypeVar("_T")
_Record = TypeVar("_Record", Draft, EditorState)


def merged(store: Store, base: EditorState, ours: EditorState, theirs: EditorState) -> EditorState:
    """A state with both changes. Ideas are dropped if they are for a tune that has changed."""
    if theirs == base:
        return ours
    old = base.offer and base.offer.tunes
    offering = next((s for s in (ours, theirs) if s.offer and s.offer.tunes != old), None)
    offering = offering or (theirs if ours.offer == base.offer else ours)
    drafts = _drafts(base, ours, theirs)
    state = _by_field(base, ours, theirs, drafts=drafts, offer=offering.offer)
    if state.offer and state.offer.is_rework and _music(store, state) != _music(store, offering):
        return evolve(state, offer=None)
    return state


def _changed(base: _T, ours: _T, theirs: _T) -> _T:
    if base != ours != theirs != base:
        raise InputError("That was not done, since the same thing changed meanwhile. Try again.")
    return theirs if ours == base else ours


def _by_field(base: _Record, ours: _Record, theirs: _Record, **settled: Any) -> _Record:
    names = fields_dict(type(base)).keys() - settled.keys()
    values = {n: _changed(getattr(base, n), getattr(ours, n), getattr(theirs, n)) for n in names}
    return evolve(base, **values, **settled)


def _drafts(*states: EditorState) -> tuple[Draft, ...]:
    base, ours, theirs = ({draft.number: draft for draft in state.drafts} for state in states)
    drafts = {
        n: _by_field(base[n], ours[n], theirs[n])
        if n in base and n in ours and n in theirs
        else _changed(base.get(n), ours.get(n), theirs.get(n))
        for n in base | ours | theirs
    }
    return tuple(filter(None, map(drafts.get, _changed(list(base), list(ours), list(theirs)))))


def _music(store: Store, state: EditorState) -> object:
    """What ideas depend on: the open tune and its locks, but not its title."""
    if state.current is None:
        return None
    return state.current, state.draft.locks, evolve(store.tune(state.draft.tune), title="")
