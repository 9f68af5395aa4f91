"""What the groups of tools share: the store, and who is asking from where."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from habitus.errors import HabitusError

if TYPE_CHECKING:
    from habitus.core.facade import Habitus

READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
"""Codex cancels a headless call to a tool that does not declare this."""
ADDS_ONLY = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)

Query = Annotated[str, Field(min_length=1, max_length=1000, description="A few keywords, in the person's language.")]
Limit = Annotated[int, Field(ge=1, le=50, description="The most results to give.")]


class Host:
    def __init__(self) -> None:
        self.tool = os.environ.get("HABITUS_TOOL") or "mcp"
        self._habitus: Habitus | None = None
        self._opening = threading.Lock()

    @cached_property
    def folder(self) -> Path:
        """The current project. The model cannot choose it, or it could search any project's conversations."""
        from habitus.targets.environment import named_folder

        return Path(named_folder() or os.getcwd())

    @contextmanager
    def habitus(self) -> Iterator[Habitus]:
        """Opened on first use, so that a locked keyring costs one call and not the server."""
        from habitus.config import load_settings
        from habitus.core.facade import Habitus

        try:
            with self._opening:
                if self._habitus and self._habitus.is_replaced():
                    self._habitus.close()
                    self._habitus = None
                self._habitus = self._habitus or Habitus()
            # A server lives as long as its editor, and a new exclusion must hold at once.
            self._habitus.settings = load_settings(self._habitus.paths.config)
            yield self._habitus
        except (HabitusError, OSError) as error:
            raise ToolError(str(error)) from None

    def close(self) -> None:
        if self._habitus:
            self._habitus.close()
