"""Actions on offers: taking an offered tune, opening files and tunebooks."""

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.annotations import left_out_text
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Reading
from bagana.editor.action import Action, ActionCall, StateChange
from bagana.editor.actions import drafts
from bagana.editor.actions.drafts import moved_to_end, shown
from bagana.editor.actions.edit import replaced
from bagana.editor.state import Offer, StoredRef
from bagana.editor.titles import CHOICES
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


def take(call: ActionCall) -> StateChange:
    """Work on one of the tunes on offer."""
    offer, tune = _offer(call), _choice(call)
    if offer.is_rework:
        return replaced(call, evolve(call.store.tune(tune), title=call.tune.title), "Take an idea")
    return _open_tune(call, tune, is_from_file=offer.kind == "book")


def _open_tune(call: ActionCall, tune: StoredRef, is_from_file: bool) -> StateChange:
    """Open a tune. If it already has a draft, open that, with the user's changes."""
    state, read = call.state, call.store.tune(tune)
    draft = state.draft_of(tune)
    if draft is None:
        state = state.adding(tune, source=tune if is_from_file else None)
        draft = state.drafts[-1]
    remarks = ["This is the tune with your earlier changes."] if draft.tune != tune else []
    remarks += [f"{read.title}: {left_out_text(read)}"] if read.left_out else []
    state = state.showing(evolve(draft, style=call.style_for(read, state.style)))
    return StateChange(state, f"Open {tune.name}", tuple(remarks))


def keep_offered(call: ActionCall) -> StateChange:
    """Add one offered tune to the set, or all of them with no `choice`. The offer stays open.

    A tune that the user has worked on goes in as it is now.
    """
    state, offer = call.state, _offer(call)
    for tune in [_choice(call)] if call.text("choice") else offer.tunes:
        if (draft := state.draft_of(tune)) is None:
            state = state.adding(tune, True, source=tune if offer.kind == "book" else None)
        elif not draft.is_kept:
            state = moved_to_end(state, evolve(draft, is_kept=True))
    return StateChange(state, "Add to the set")


def turn(call: ActionCall) -> StateChange:
    """Show other tunes of the offer."""
    offer = _offer(call)
    first = call.number("place", range(len(offer.tunes)))
    return StateChange(evolve(call.state, offer=evolve(offer, first=first)), "")


def dismiss(call: ActionCall) -> StateChange:
    state = call.state
    return StateChange(shown(call, state.draft) if state.current else evolve(state, offer=None), "")


def _book(call: ActionCall) -> StoredRef:
    return call.state.books[call.number("book", range(len(call.state.books)))]


def reopen_book(call: ActionCall) -> StateChange:
    """Offer a tunebook's tunes again, at the page of the open tune if that is one of them."""
    book, state = _book(call), call.state
    tunes, source = call.store.book(book), state.current and state.draft.source
    first = tunes.index(source) // CHOICES * CHOICES if source in tunes else 0
    offer = Offer("book", tunes, first=first, title=book.name)
    style = call.style_for(call.store.tune(tunes[first]), state.style)
    return StateChange(evolve(state, offer=offer, style=style), "")


def close_book(call: ActionCall) -> StateChange:
    """Take a tunebook off the list. The tunes that were taken from it stay."""
    book = _book(call)
    books = tuple(each for each in call.state.books if each != book)
    return StateChange(evolve(call.state, books=books), f"Close {book.name}")


def open_files(call: ActionCall) -> StateChange:
    reading = uploaded_tunes(call.uploads, call.progress, typed_alphabet(call.style))
    return opened(in_suitable_style(call, reading), reading)


def in_suitable_style(call: ActionCall, reading: Reading) -> ActionCall:
    """If the chosen style does not suit the tunes, switch to the newest style that does."""
    styles = (call.style_for(tune, call.state.style) for tune in reading.tunes[:1])
    return evolve(call, state=evolve(call.state, style=next(styles, call.state.style)))


def _book_title(call: ActionCall, reading: Reading) -> str:
    """The name of its file or its folder."""
    files = {tune.file for tune in reading.tunes if tune.file}
    names = [upload.stem for upload in call.uploads] or [file.stem for file in files]
    if len(folders := {file.resolve().parent.name for file in files}) == 1 and names[1:]:
        return folders.pop()
    return f"{len(names):,} files" if names[1:] else next(iter(names), "Tunebook")


def opened(call: ActionCall, reading: Reading) -> StateChange:
    """Open the tune that was read or, if there are several, offer them."""
    if not reading.tunes:
        raise InputError(str(reading.skipped[0]) if reading.skipped else "There is no tune there.")
    limits.EDITOR_BOOK.check(len(reading.tunes))
    tunes = call.store.put_tunes(
        *(evolve(t, tempo=tempo_of(t), stated=None) for t in reading.tunes)
    )
    remarks = [f"Left out: {notice}" for notice in reading.skipped]
    remarks += (f"Guessed: {notice}" for notice in reading.guessed)
    if others := remarks[_REMARKS_SHOWN:]:
        remarks[_REMARKS_SHOWN:] = [f"And {len(others):,} more."]
    if tunes[1:]:
        book = call.store.put_book(_book_title(call, reading), tunes)
        books = tuple(dict.fromkeys((*call.state.books, book)))
        state = evolve(call.state, offer=Offer("book", tunes, title=book.name), books=books)
        change = StateChange(state, f"Open {book.name}")
    else:
        change = _open_tune(call, tunes[0], is_from_file=True)
    return evolve(change, remarks=(*change.remarks, *remarks))


ACTIONS: dict[str, Action] = drafts.ACTIONS | {
    "take": take,
    "keep-offered": keep_offered,
    "turn": turn,
    "dismiss": dismiss,
    "book": reopen_book,
    "close-book": close_book,
    "open": open_files,
}
