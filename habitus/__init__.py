"""habitus: one memory of who you are and how you work, shared by all your AI tools."""

from __future__ import annotations

from habitus.version import VERSION

__version__ = VERSION
__all__ = ["AIConversation", "ChatMessage", "HabitusError", "Memory", "Profile"]

# Every hook imports this package, so it imports no more, not even `typing`, until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from habitus.conversation.api import AIConversation
    from habitus.conversation.messages import ChatMessage
    from habitus.conversation.profile import Profile
    from habitus.errors import HabitusError
    from habitus.memory import Memory

_MODULES = {
    "AIConversation": "conversation.api",
    "ChatMessage": "conversation.messages",
    "HabitusError": "errors",
    "Memory": "memory",
    "Profile": "conversation.profile",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'habitus' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"habitus.{_MODULES[name]}"), name)
