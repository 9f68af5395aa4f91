"""Starting the server."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec

from habitus import __version__

GROUPS = ("memories", "conversations", "handoffs", "forks", "polishing")
INSTRUCTIONS = (
    "habitus holds what this person has told their AI tools: who they are, how they like to work and what they"
    " decided. Search it before you ask them something that they may have settled, or when they refer to an earlier"
    " conversation. If you have not been given a habitus pack for this project, call get_pack."
)


def serve() -> None:
    """Speak MCP on stdin and stdout until stdin closes. The SDK sends stray output to stderr."""
    with _quick_start():
        from mcp.server import MCPServer

        from habitus.ui.mcp.host import Host

        server = MCPServer("habitus", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
        host = Host()
        for group in GROUPS:
            import_module(f"habitus.ui.mcp.{group}").register(server, host)
    with closing(host):
        server.run()


@contextmanager
def _quick_start() -> Iterator[None]:
    """The SDK defines hundreds of models, and we use few. Building each on first use saves much of the start."""
    gc.disable()
    # Else pydantic reads the entry points of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    _put_off_client()
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
        gc.freeze()
        gc.enable()


def _put_off_client() -> None:
    """The SDK's `__init__` imports its whole client. Run it only if one of its names is asked for."""
    if "mcp" in sys.modules or not (spec := find_spec("mcp")) or not (loader := spec.loader):
        return
    package = sys.modules["mcp"] = module_from_spec(spec)

    def finish(name: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = finish
