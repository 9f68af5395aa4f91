"""The limits on what a log may make us read or hold in memory. docs/sources.md states them."""

from __future__ import annotations

from habitus.sources.base import UnreadableLogError

MEGABYTE = 1 << 20
MAX_RECORD_BYTES = 64 * MEGABYTE
"""One line of a log, or one conversation of an export."""
MAX_DOCUMENT_BYTES = 256 * MEGABYTE
"""What must be read whole: a log that is rewritten, or one value in a database."""
MAX_VALUES = 5_000_000
"""The objects, lists and commas in one piece of JSON. Parsed, an empty object takes 25 times its size."""
MAX_EXPANSION = 200
"""How many times its size on disk a compressed or sparse file may give, once that is over a document's limit."""


def check_expansion(stored: int, expanded: int) -> None:
    if expanded > max(MAX_DOCUMENT_BYTES, stored * MAX_EXPANSION):
        raise UnreadableLogError(
            f"it expands to over {MAX_EXPANSION} times its size on disk; unpack it yourself if you trust it"
        )


def check_document(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise UnreadableLogError(f"it must be read whole, and is over {MAX_DOCUMENT_BYTES // MEGABYTE} MB")


def check_values(text: bytes | str) -> None:
    """Raises ValueError if this JSON holds too many values to be parsed."""
    if len(text) > MAX_VALUES:
        count = sum(map(text.count, "{[,")) if isinstance(text, str) else sum(map(text.count, b"{[,"))
        if count > MAX_VALUES:
            raise ValueError(f"it holds over {MAX_VALUES:,} values")
