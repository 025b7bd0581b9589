"""`edit`: starts the editor."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Self, Unpack

from attrs import Factory, field, frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.formats.safe_text import one_line
from bagana.requests.keywords import checked
from bagana.requests.options import OnlyTune, ReadOptions, StyleLike, TunesLike
from bagana.requests.sources import style_of, tunes_for

# On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
_POLL_SECONDS = 0.2


@frozen
class Editor:
    """A running editor. `address` opens it, and holds the secret that keeps others out."""

    address: str
    _stop: Callable[[], None] = field(repr=False)
    _closed: Event = field(default=Factory(Event), repr=False)

    def wait(self) -> None:
        """Serve until Ctrl-C, or until another thread closes the editor.

        >>> from threading import Timer
        >>> editor = bagana.edit(browser=False)
        >>> Timer(0.1, editor.close).start()
        >>> editor.wait()
        """
        with self, suppress(KeyboardInterrupt):
            while not self._closed.wait(_POLL_SECONDS):
                pass

    def close(self) -> None:
        """Stop serving. All finished work is saved already.

        >>> bagana.edit(browser=False).close()
        """
        self._stop()
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


@checked
def edit(
    tunes: TunesLike | None = None,
    /,
    *,
    style: StyleLike | None = None,
    tune: OnlyTune = None,
    browser: bool = True,
    **options: Unpack[ReadOptions],
) -> Editor:
    """Start the editor on this machine, open its page, and return at once.

    It opens on the given tune or tunebook, or else on the work as it was left. It serves until the
    result is closed, and a script calls the result's `wait` to stay alive meanwhile.

    >>> with bagana.edit(browser=False) as editor:
    ...     print(editor.address)
    http://127.0.0.1:.../
    """
    import webbrowser

    from bagana.editor.actions.styles import cautions
    from bagana.editor.server import serve
    from bagana.editor.session import Session
    from bagana.editor.store import Store, data_folder
    from bagana.editor.uploads import named_after

    if tunes is None and any(value is not None for value in (tune, *options.values())):
        raise InputError("Give the file to read the tune from.")
    loaded = style_of(style)
    if loaded.file:
        loaded = named_after(loaded, one_line(loaded.file.stem))
    most = limits.EDITOR_BOOK if tune is None else None
    reading = None if tunes is None else tunes_for(loaded, tunes, options, tune, most)
    session = Session(Store(data_folder()), cautions(loaded))
    address, single_use_address, stop = serve(
        session, session.begin(None if style is None else loaded, reading)
    )
    if browser:
        # Other users can see a browser's command line, so it gets a single-use address.
        Thread(target=webbrowser.open, args=(single_use_address,), daemon=True).start()
    return Editor(address, stop)
