"""What the page shows of the styles."""

from typing import Any

from bagana.editor.action import ActionCall
from bagana.editor.collections import METRES, installed_collections
from bagana.editor.store import Store

_METRES_SHOWN = 4


def styles_context(call: ActionCall) -> dict[str, Any]:
    """Values for the templates: the chosen `style`, and the `account` of how it was learned."""
    style, account = call.store.style(call.state.style)
    return {
        "style": style,
        "account": account,
        "metres_in_words": lambda id: _metres_in_words(call.store, id),
        "collections": installed_collections(),
        "collection_metres": METRES,
    }


def _metres_in_words(store: Store, id: str) -> str | None:
    """A style's commonest metres, or None if it is damaged."""
    if (metres := store.metres(id)) is None:
        return None
    return ", ".join(metres[:_METRES_SHOWN]) + (" and others" if metres[_METRES_SHOWN:] else "")
