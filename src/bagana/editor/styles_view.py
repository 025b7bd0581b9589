"""What the page shows of the styles."""

from typing import Any

from bagana.editor.action import ActionCall


def styles_context(call: ActionCall) -> dict[str, Any]:
    """Values for the templates: the chosen `style`, and the `account` of how it was learned."""
    style, account = call.store.style(call.state.style)
    return {"style": style, "account": account}
