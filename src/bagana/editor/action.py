"""An action is a function from what the page sent to the editor's next state."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from threading import Event
from typing import TypeAlias

from attrs import Factory, frozen

from bagana.core.errors import BaganaError, InputError, unknown
from bagana.core.music.instrument import Instrument
from bagana.core.tunes.tune import Tune
from bagana.editor.state import EditorState
from bagana.editor.store import Store
from bagana.editor.uploads import Upload
from bagana.formats.stored.instrument_file import builtin_instruments
from bagana.models.style import Style
from bagana.runtime.progress import OnProgress, quiet


@frozen
class ActionCall:
    """What an action is given: the current state, and the fields and files that the page sent."""

    store: Store
    state: EditorState
    fields: Mapping[str, str] = Factory(dict)
    uploads: Sequence[Upload] = ()
    progress: OnProgress = quiet
    cancel: Event = Factory(Event)

    @property
    def tune(self) -> Tune:
        return self.store.tune(self.state.draft.tune)

    @property
    def style(self) -> Style:
        return self.store.style(self.state.style)[0]

    def style_for(self, tune: Tune, wanted: str) -> str:
        """The wanted style if it suits a tune; or else the chosen one, or the newest, that does."""
        known = [style.id for style in reversed(self.state.styles)]
        for style in dict.fromkeys((wanted, self.state.style, *known)):
            with suppress(BaganaError):  # A damaged style suits nothing.
                if style in known and suits(self.store.style(style)[0], tune):
                    return style
        return self.state.style

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def number(self, name: str, allowed: range) -> int:
        text = self.text(name)
        if len(text) < 10 and text.removeprefix("-").isdecimal() and int(text) in allowed:
            return int(text)
        wanted = f"a whole number from {allowed.start} to {allowed.stop - 1}"
        raise InputError(f"For the {name}, give {wanted}.")


@frozen
class StateChange:
    """The next state. `label` names the undo step; with none, the current step is amended.

    `revision` is given if the state builds on a later revision than the call's. `then` is a
    follow-up action, run as part of the same step once this state is saved.
    """

    state: EditorState
    label: str
    remarks: tuple[str, ...] = ()
    revision: int | None = None
    then: "Action | None" = None


Action: TypeAlias = Callable[[ActionCall], StateChange]


def suits(style: Style, tune: Tune) -> bool:
    """Whether a style can work on a tune: both have pitches, or the style has all its symbols."""
    return bool(style.key) if tune.key else set(tune.notes) <= set(style.alphabet)


def sentences(remarks: Iterable[str]) -> tuple[str, ...]:
    """Remarks that would follow a tune's title, as they stand alone."""
    return tuple(why[:1].upper() + why[1:] for why in remarks)


def instruments(store: Store, state: EditorState) -> dict[str, Instrument]:
    """The built-in instruments, and any other that the open tune is for, by name."""
    own = store.tune(state.draft.tune).instrument if state.current else None
    return builtin_instruments() | ({own.name: own} if own else {})


def instrument_named(call: ActionCall) -> Instrument | None:
    """The instrument that the page chose, if any. Its name is never taken for a file's."""
    known, name = instruments(call.store, call.state), call.text("instrument")
    if name and name not in known:
        raise unknown("instrument", name, known)
    return known.get(name)
