"""Rotating logs that hold no message text."""

from __future__ import annotations

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from habitus.system.files import open_private, private_folder


class _WithoutValues(logging.Formatter):
    """An exception's message may quote what was being read, so only its type and place are logged."""

    def formatException(self, ei: Any) -> str:
        places = [f"  {frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(ei[2])]
        return "\n".join([*places, f"  {ei[0].__name__}"])

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None
        return super().format(record)


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        return open(self.baseFilename, "a", encoding="utf-8", errors="replace", opener=open_private)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not stop the work, nor put the record on stderr."""


def log_to(file: Path | None) -> None:
    """Send habitus's own records, and no library's, to `file`, or to stderr."""
    handler: logging.Handler = logging.StreamHandler()
    if file:
        handler = _PrivateFile(private_folder(file.parent) / file.name, maxBytes=1_000_000, backupCount=2, delay=True)
    handler.setFormatter(_WithoutValues("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("habitus")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
