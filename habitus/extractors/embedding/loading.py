"""Loads a model with sentence-transformers, downloading it if need be. That imports torch, so it is done rarely."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from habitus.config import DEFAULT_MODEL
from habitus.extractors.embedding.models import DEFAULT_REVISION, hub_name, unavailable

_REACH_SECONDS = 5


def open_model(model: str) -> Any:
    """A `SentenceTransformer`: from this machine if it can be, with no connection at all."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    revision = DEFAULT_REVISION if hub_name(model) == DEFAULT_MODEL else None
    if folder := _on_this_machine(model, revision):
        try:
            return _load(folder, local_files_only=True)
        except Exception as error:
            # A cached folder that does not load was left by an interrupted download, which can be finished.
            if Path(model).expanduser().is_dir():
                raise unavailable(model, error) from error
    try:
        _check_hub(model, revision)
        return _load(model, revision=revision)
    except Exception as error:
        raise unavailable(model, error) from error


def _on_this_machine(model: str, revision: str | None) -> str | None:
    if (folder := Path(model).expanduser()).is_dir():
        return str(folder)
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(hub_name(model), "config.json", revision=revision)
    except ValueError as error:
        raise unavailable(model, "it is neither a folder nor a model's name") from error
    return str(Path(config).parent) if isinstance(config, str) else None


def _check_hub(model: str, revision: str | None) -> None:
    """Make one short request, before the slow import and in place of the library's minutes of retries."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(hub_name(model), "config.json", revision=revision), timeout=_REACH_SECONDS)


def _load(source: str, **options: object) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return SentenceTransformer(source, device="cpu", **options)
