"""Runs the page's actions against the store, and tracks the jobs in progress."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Lock
from typing import Any, BinaryIO

from attrs import Factory, define, evolve, frozen

from bagana.core.errors import BaganaError, InputError, unknown
from bagana.core.tunes.tune import Reading
from bagana.editor.action import ActionCall, StateChange
from bagana.editor.actions import compose, edit, styles, tunes
from bagana.editor.downloads import download
from bagana.editor.merging import merged
from bagana.editor.state import EditorState
from bagana.editor.store import DamagedError, HistoryPoint, StaleError, Store
from bagana.editor.uploads import Upload, are_of_a_style
from bagana.editor.view import view
from bagana.models.style import Style
from bagana.runtime.progress import Progress

ACTIONS = compose.ACTIONS | edit.ACTIONS | styles.ACTIONS | tunes.ACTIONS
_HISTORY_MOVES = {"undo": -1, "redo": 1}
# How many of the latest jobs and steps are remembered, for requests that arrive late.
_REMEMBERED = 100
_OUTDATED = "The tune changed while bagana was composing for it. Ask again for ideas that fit."


class _CancelledError(Exception):
    """Raised from the progress callback, to stop work that takes no `cancel` event."""


@frozen
class Sender:
    """The tab that sent a request, and its own name for the job, by which it can cancel it."""

    tab: str = ""
    job: str = ""


_ANYONE = Sender()


@frozen
class _Replaced:
    """A state, and the tab whose action then replaced it."""

    point: HistoryPoint
    tab: str


@define(eq=False)
class Job:
    """Work in progress. A background job only warms up, so the user need not wait for it.

    `saved` is the change that it has saved, which cancelling no longer prevents.
    """

    sender: Sender
    latest: Progress = Factory(lambda: Progress("Working"))
    is_background: bool = False
    cancel: Event = Factory(Event)
    saved: StateChange | None = None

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
    _named_jobs: deque[Job] = Factory(lambda: deque(maxlen=_REMEMBERED))
    _replaced: deque[_Replaced] = Factory(lambda: deque(maxlen=_REMEMBERED))
    # Held to save and to cancel, so that a job is either cancelled or saved, and never both.
    _lock: Lock = Factory(Lock)

    @property
    def job(self) -> Job | None:
        """The work to show: the newest that has not been cancelled."""
        return next((job for job in self._jobs[::-1] if not job.cancel.is_set()), None)

    def cancel(self, names: Sequence[str] = ()) -> tuple[str, ...]:
        """Stop the named jobs, or else all, and say what came of it."""
        jobs = [self._job_of(Sender(job=name)) for name in names] or self._jobs[:]
        with self._lock:
            for job in jobs:
                job.cancel.set()
        jobs = [job for job in jobs if not job.is_background]
        if saved := next((job.saved for job in jobs if job.saved and job.saved.label), None):
            done = f"Too late to cancel: “{saved.label}” was done already. Undo takes it back."
            return (done, *saved.remarks)
        if not jobs or any(job.saved for job in jobs):
            return ("Too late to cancel: that was done already.",)
        return ("Cancelled.",)

    def _job_of(self, sender: Sender) -> Job:
        """A named job is made by its request or by its cancelling, whichever arrives first."""
        if not sender.job:
            return Job(sender)
        with self._lock:
            job = next((job for job in self._named_jobs if job.sender.job == sender.job), None)
            if job is None:
                self._named_jobs.append(job := Job(sender))
        return job

    @contextmanager
    def _tracked(self, task: str, sender: Sender = _ANYONE) -> Iterator[Job]:
        """Track a job until it ends. If it is cancelled, the block is left without an error."""
        job = self._job_of(sender)
        job.latest = Progress(task)
        self._jobs.append(job)
        try:
            # A search that is cancelled before it has any piece raises KeyboardInterrupt.
            with suppress(_CancelledError, KeyboardInterrupt):
                yield job
        finally:
            self._jobs.remove(job)

    def do(
        self,
        name: str,
        revision: int,
        fields: Mapping[str, str],
        uploads: Sequence[Upload] = (),
        sender: Sender = _ANYONE,
    ) -> tuple[str, ...]:
        """Run an action on the state of this revision, and return any messages for the user."""
        if name in _HISTORY_MOVES:
            with self._lock:
                latest = self.store.snapshot()
                self.store.move_by(_HISTORY_MOVES[name], revision)
                self._replaced.append(_Replaced(latest, sender.tab))
            return ()
        seen = self.store.snapshot() if uploads else self._seen(revision, sender.tab)
        if name not in ACTIONS:
            raise unknown("action", name, ACTIONS)
        action = styles.open_style if are_of_a_style(uploads) else ACTIONS[name]
        with self._tracked("Working", sender) as job:
            call = ActionCall(self.store, seen.state, fields, uploads, job.report, job.cancel)
            return self._apply(action(call), call, seen.revision, job)
        return ("Cancelled.",)

    def _seen(self, revision: int, tab: str) -> HistoryPoint:
        """The state that a tab acted on. It may be behind only by that tab's own work."""
        with self._lock:
            latest = self.store.snapshot()
            own = {old.point.revision: old.point for old in self._replaced if old.tab == tab}
        if revision == latest.revision:
            return latest
        if tab and revision in own and all(r in own for r in range(revision, latest.revision)):
            return own[revision]
        raise StaleError

    def download(self, fields: Mapping[str, str], sender: Sender = _ANYONE) -> tuple[str, BinaryIO]:
        """A file's name and content, made as a job that shows its progress and can be cancelled."""
        with self._tracked("Writing", sender) as job:
            state = self.store.snapshot().state
            return download(ActionCall(self.store, state, fields, progress=job.report))
        raise InputError("Cancelled.")

    def view(self, query: Mapping[str, str]) -> tuple[dict[str, Any], tuple[str, ...]]:
        """The view, and what was wrong: a damaged tune or style is closed, but stays listed."""
        try:
            return view(self.store, query), ()
        except DamagedError as damage:
            with self._lock:
                latest = self.store.snapshot()
                if (state := self._closing(latest.state, damage.id)) == latest.state:
                    raise
                self.store.save(state, "", latest.revision)
            shown, problems = self.view(query)
            return shown, (str(damage), *problems)

    def _closing(self, state: EditorState, damaged: str) -> EditorState:
        if damaged == state.style:
            return evolve(state, style=styles.newest_whole(self.store, state).id)
        is_open = state.current and state.draft.tune.id == damaged
        return evolve(state, current=None if is_open else state.current, offer=None)

    def _apply(
        self, change: StateChange, call: ActionCall, revision: int, job: Job | None = None
    ) -> tuple[str, ...]:
        """Save a change and its follow-up, and return their messages."""
        state, revision = self._save(change, call, revision, job or Job(_ANYONE))
        is_outdated = change.state.offer not in (None, call.state.offer) and not state.offer
        remarks = (_OUTDATED,) if is_outdated else change.remarks
        if change.then is None:
            return remarks
        call = evolve(call, state=state, fields={}, uploads=())
        return (*remarks, *self._apply(evolve(change.then(call), label=""), call, revision, job))

    def _save(
        self, change: StateChange, call: ActionCall, revision: int, job: Job
    ) -> tuple[EditorState, int]:
        """Save a change, with whatever was done meanwhile. Gives the new state and revision."""
        with self._lock:
            if job.cancel.is_set():
                raise _CancelledError
            latest, state = self.store.snapshot(), change.state
            revision = revision if change.revision is None else change.revision
            if revision != latest.revision:
                bases = [old.point for old in self._replaced if old.point.revision == revision]
                if not (bases and job.sender.tab):
                    raise StaleError
                state = merged(self.store, bases[0].state, state, latest.state)
            if is_new := state != latest.state:
                self.store.save(state, change.label, latest.revision)
                self._replaced.append(_Replaced(latest, job.sender.tab))
            job.saved = job.saved or evolve(change, label=change.label if is_new else "")
            return state, latest.revision + is_new

    def begin(self, style: Style | None, reading: Reading | None) -> bool:
        """Open the style and file given at launch. True if new tunes should be composed first."""
        snapshot = self.store.snapshot()
        call = ActionCall(self.store, snapshot.state)
        state = snapshot.state.in_style(styles.stored(self.store, style)) if style else call.state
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
        with self._tracked("Getting ready") as job:
            job.is_background = not wants_tunes
            has_begun.set()
            snapshot = self.store.snapshot()
            call = ActionCall(self.store, snapshot.state, progress=job.report, cancel=job.cancel)
            try:
                if wants_tunes:
                    change = evolve(compose.new_tunes(call), label="")
                    self.startup_messages += self._apply(change, call, snapshot.revision, job)
                    job.is_background = True
                compose.preload(call)
            except StaleError:
                pass  # The user did something else before the new tunes were ready.
            except BaganaError as error:
                if not job.is_background:
                    self.startup_messages += (str(error),)
