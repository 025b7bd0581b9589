"""Everything that the user is working on, as one small value. Each undo step holds one.

Tunes and styles are referred to by their ids in the `Store`. The fields' names are the keys of
the stored JSON, so renaming one changes the store's format.
"""

from typing import Any, Literal, Self, TypeAlias

from attrs import Factory, evolve, frozen

from bagana.core import limits
from bagana.core.errors import InputError

OfferKind: TypeAlias = Literal["new", "redo", "vary", "book"]


@frozen
class StoredRef:
    """A tune or a style in the store, with its name, so that a list need not load it."""

    id: str
    name: str


BUILT_IN = StoredRef("bagana", "bagana")


@frozen
class Draft:
    """A tune being edited. `locks` are written notes; `source` is the tune as its file had it.

    `home` is the tonic that other keys stay near, once the user has tried one.
    """

    number: int
    tune: StoredRef
    style: str
    locks: tuple[int, ...] = ()
    is_kept: bool = False
    source: StoredRef | None = None
    home: str = ""


@frozen
class Offer:
    """Tunes for the user to choose from, and the form fields that would give more like them.

    The page shows a few at a time, from the `first`. Only a tunebook has a `title`.
    """

    kind: OfferKind
    tunes: tuple[StoredRef, ...]
    request: dict[str, str] = Factory(dict)
    first: int = 0
    title: str = ""

    @property
    def is_rework(self) -> bool:
        """Whether these are versions of the current tune."""
        return self.kind in ("redo", "vary")

    @property
    def bars(self) -> tuple[int, int] | None:
        """The first and the last of the bars that were composed again."""
        is_redo = self.kind == "redo"
        return (int(self.request["first"]), int(self.request["last"])) if is_redo else None


@frozen
class EditorState:
    """`current` is the number of the open draft. The `kept` drafts are the user's set.

    `books` are the tunebooks that were opened.
    """

    style: str = BUILT_IN.id
    styles: tuple[StoredRef, ...] = (BUILT_IN,)
    drafts: tuple[Draft, ...] = ()
    current: int | None = None
    offer: Offer | None = None
    books: tuple[StoredRef, ...] = ()

    @property
    def kept(self) -> tuple[Draft, ...]:
        return tuple(draft for draft in self.drafts if draft.is_kept)

    @property
    def draft(self) -> Draft:
        return self.numbered(self.current)

    def numbered(self, number: int | None) -> Draft:
        for draft in self.drafts:
            if draft.number == number:
                return draft
        raise InputError("Open a tune first.")

    def draft_of(self, tune: StoredRef) -> Draft | None:
        """The draft that is this tune, or was made from it."""
        return next((draft for draft in self.drafts if tune in (draft.source, draft.tune)), None)

    def with_draft(self, draft: Draft) -> Self:
        """Replace the draft that has the same number."""
        drafts = (draft if old.number == draft.number else old for old in self.drafts)
        return evolve(self, drafts=tuple(drafts))

    def edited(self, **changes: Any) -> Self:
        """Change the open draft, and close any offer, which was made for the old one."""
        return evolve(self.with_draft(evolve(self.draft, **changes)), offer=None)

    def adding(
        self, tune: StoredRef, is_kept: bool = False, source: StoredRef | None = None
    ) -> Self:
        """Add a draft at the end."""
        limits.EDITOR_TUNES.check(len(self.drafts) + 1)
        number = max((draft.number for draft in self.drafts), default=0) + 1
        draft = Draft(number, tune, self.style, (), is_kept, source)
        return evolve(self, drafts=(*self.drafts, draft))

    def in_style(self, style: StoredRef) -> Self:
        return evolve(self, style=style.id, styles=tuple(dict.fromkeys((*self.styles, style))))

    def showing(self, draft: Draft) -> Self:
        """Open a draft, in its own style."""
        return evolve(self.with_draft(draft), current=draft.number, style=draft.style, offer=None)

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        """The inverse of `attrs.asdict`."""

        def draft(row: dict[str, Any]) -> Draft:
            tune, source = StoredRef(**row["tune"]), row["source"] and StoredRef(**row["source"])
            return evolve(Draft(**row), tune=tune, source=source, locks=tuple(row["locks"]))

        def refs(rows: list[dict[str, str]]) -> tuple[StoredRef, ...]:
            return tuple(StoredRef(**row) for row in rows)

        offer = table["offer"]
        return cls(
            table["style"],
            refs(table["styles"]),
            tuple(map(draft, table["drafts"])),
            table["current"],
            offer and Offer(**offer | {"tunes": refs(offer["tunes"])}),
            refs(table.get("books", [])),
        )
