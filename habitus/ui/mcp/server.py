"""Starting the server."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from habitus import __version__

GROUPS = ("memories", "conversations", "handoffs", "forks", "polishing")
INSTRUCTIONS = (
    "habitus holds what this person has told their AI tools: who they are, how they like to work and what they"
    " decided. Search it before you ask them something that they may have settled, or when they refer to an earlier"
    " conversation. If you have not been given a habitus pack for this project, call get_pack."
)


def serve() -> None:
    """Speak MCP on stdin and stdout until stdin closes. The SDK sends stray output to stderr."""
    with _quick_imports():
        from mcp.server import MCPServer

        from habitus.ui.mcp.host import Host

    server = MCPServer("habitus", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    with closing(Host()) as host:
        for group in GROUPS:
            import_module(f"habitus.ui.mcp.{group}").register(server, host)
        server.run()


@contextmanager
def _quick_imports() -> Iterator[None]:
    """The SDK defines hundreds of models, and we use few. Building each on first use saves much of the start."""
    gc.disable()
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
        gc.freeze()
        gc.enable()
