"""Runs the page's actions against the store, and tracks the jobs in progress."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event
from typing import BinaryIO

from attrs import Factory, define, evolve

from bagana.core.errors import BaganaError, InputError, unknown
from bagana.core.tunes.tune import Reading
from bagana.editor.action import ActionCall, StateChange
from bagana.editor.actions import compose, edit, styles, tunes
from bagana.editor.downloads import download
from bagana.editor.store import StaleError, Store
from bagana.editor.uploads import Upload
from bagana.models.style import Style
from bagana.runtime.progress import Progress

ACTIONS = compose.ACTIONS | edit.ACTIONS | styles.ACTIONS | tunes.ACTIONS
_HISTORY_MOVES = {"undo": -1, "redo": 1}


class _CancelledError(Exception):
    """Raised from the progress callback, to stop work that takes no `cancel` event."""


@define(eq=False)
class Job:
    """Work in progress. A background job only warms up, so the user need not wait for it."""

    latest: Progress
    is_background: bool = False
    cancel: Event = Factory(Event)

    def report(self, step: Progress) -> None:
        if self.cancel.is_set():
            raise _CancelledError
        self.latest = step


@define
class Session:
    """One running editor. `startup_messages` go to the first page that loads."""

    store: Store
    startup_messages: tuple[str, ...] = ()
    _jobs: list[Job] = Factory(list)

    @property
    def job(self) -> Job | None:
        """The work to show: the newest that has not been cancelled."""
        return next((job for job in self._jobs[::-1] if not job.cancel.is_set()), None)

    def cancel(self) -> None:
        for job in self._jobs[:]:
            job.cancel.set()

    @contextmanager
    def _tracked(self, task: str, is_background: bool = False) -> Iterator[Job]:
        """Track a job until it ends. If it is cancelled, the block is left without an error."""
        job = Job(Progress(task), is_background)
        self._jobs.append(job)
        try:
            # A search that is cancelled before it has any piece raises KeyboardInterrupt.
            with suppress(_CancelledError, KeyboardInterrupt):
                yield job
        finally:
            self._jobs.remove(job)

    def do(
        self, name: str, revision: int, fields: Mapping[str, str], uploads: Sequence[Upload] = ()
    ) -> tuple[str, ...]:
        """Run an action on the state of this revision, and return any messages for the user."""
        snapshot = self.store.snapshot()
        if snapshot.revision != revision and not uploads:
            raise StaleError
        if name in _HISTORY_MOVES:
            self.store.move_by(_HISTORY_MOVES[name], revision)
            return ()
        if name not in ACTIONS:
            raise unknown("action", name, ACTIONS)
        with self._tracked("Working") as job:
            call = ActionCall(self.store, snapshot.state, fields, uploads, job.report, job.cancel)
            return self._apply(ACTIONS[name](call), call, snapshot.revision)
        return ("Cancelled.",)

    def download(self, fields: Mapping[str, str]) -> tuple[str, BinaryIO]:
        """A file's name and content, made as a job that shows its progress and can be cancelled."""
        with self._tracked("Writing") as job:
            state = self.store.snapshot().state
            return download(ActionCall(self.store, state, fields, progress=job.report))
        raise InputError("Cancelled.")

    def _apply(self, change: StateChange, call: ActionCall, revision: int) -> tuple[str, ...]:
        """Save a change and its follow-up, and return their messages."""
        if call.cancel.is_set():
            raise _CancelledError
        revision = revision if change.revision is None else change.revision
        if change.state != call.state:
            self.store.save(change.state, change.label, revision)
            revision += 1
        if change.then is None:
            return change.remarks
        call = evolve(call, state=change.state, fields={}, uploads=())
        return (*change.remarks, *self._apply(evolve(change.then(call), label=""), call, revision))

    def begin(self, style: Style | None, reading: Reading | None) -> bool:
        """Open the style and file given at launch. True if new tunes should be composed first."""
        snapshot = self.store.snapshot()
        call = ActionCall(self.store, snapshot.state)
        state = snapshot.state.in_style(self.store.put_style(style)) if style else snapshot.state
        if reading:
            styled = evolve(call, state=state) if style else tunes.in_suitable_style(call, reading)
            change = tunes.opened(styled, reading)
            self.startup_messages += self._apply(change, call, snapshot.revision)
            return False
        if state.style != snapshot.state.style:
            label = "Change the style" if snapshot.revision else ""
            self._apply(StateChange(evolve(state, offer=None), label), call, snapshot.revision)
        return state.style != snapshot.state.style or not (state.current or state.offer)

    def warm_up(self, wants_tunes: bool, has_begun: Event) -> None:
        """Load and compile what composing needs, so that no click has to wait for that."""
        with self._tracked("Getting ready", is_background=not wants_tunes) as job:
            has_begun.set()
            snapshot = self.store.snapshot()
            call = ActionCall(self.store, snapshot.state, progress=job.report, cancel=job.cancel)
            try:
                if wants_tunes:
                    change = evolve(compose.new_tunes(call), label="")
                    self.startup_messages += self._apply(change, call, snapshot.revision)
                    job.is_background = True
                compose.preload(call)
            except StaleError:
                pass  # The user did something else before the new tunes were ready.
            except BaganaError as error:
                if not job.is_background:
                    self.startup_messages += (str(error),)
