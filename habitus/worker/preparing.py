"""How far the worker has got with fetching and exporting a model, as another process can see it on disk."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from habitus.extractors.embedding.models import hub_name, is_exported

NOTICE = "Preparing the language model. This happens once, and takes about half a minute after its download."


def downloaded_bytes(model: str) -> int | None:
    """None once the model is ready; else the size of a download that is under way, which may be 0."""
    from huggingface_hub.constants import HF_HUB_CACHE

    if is_exported(model):
        return None
    blobs = Path(HF_HUB_CACHE, f"models--{hub_name(model).replace('/', '--')}", "blobs")
    with suppress(OSError, ValueError):
        if any(blobs.glob("*.incomplete")):
            return sum(file.stat().st_size for file in blobs.iterdir())
    return 0
