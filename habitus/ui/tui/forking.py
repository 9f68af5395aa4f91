"""Continuing from a conversation of the journal."""

from __future__ import annotations

from typing import Any

from textual.content import Content

from habitus.core.facade import Habitus
from habitus.ui.tui import content
from habitus.ui.tui.view import View, key

FORK = key("f", "fork", "fork", "Continue from this conversation, in a tool of your choice")


def offer_fork(view: View[Any], tool: str, session: str) -> None:
    """The review ends once a tool is chosen, since that needs the terminal."""
    from habitus.conversation.brief import conversation_starting
    from habitus.conversation.forking import plan_fork
    from habitus.targets.registry import targets
    from habitus.ui.tui.dialogs import Choose

    habitus = view.habitus

    def chosen(target: str | None) -> None:
        if target:
            view.review.fork = lambda: plan_fork(habitus, conversation_starting(habitus, session), target)
            view.app.exit()

    options = [
        (name, "its own tool" * (name == tool), name) for name in sorted(targets(), key=lambda name: name != tool)
    ]
    view.app.push_screen(Choose("Continue in", options), chosen)


def branch_tree(habitus: Habitus, session: str) -> list[Content]:
    """Only the Python API's conversations have branches."""
    from habitus.conversation.branches import tree

    branching = habitus.queries.branching(session)
    return [content.block(tree(branching))] if branching and len(branching.branches) > 1 else []
