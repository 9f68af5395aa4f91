"""Finds a model's files, and the folder of its exported copy. It imports no library that is slow to load."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from habitus.config import DEFAULT_MODEL
from habitus.errors import ModelUnavailableError

DEFAULT_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
"""The commit of the default model that the shipped weights were fitted on."""
GRAPH, WORDS, DETAILS = "model.onnx", "words.npy", "details.json"
_EXPORT_VERSION = 3


def is_default_model(model: str) -> bool:
    """Whether it names the default model. A folder does if it is named after it, as a clone or a snapshot is."""
    name = DEFAULT_MODEL.partition("/")[2]
    return any(part == name or part.endswith((f"--{name}", f"_{name}")) for part in Path(model).parts)


def export_folder(model: str) -> Path:
    """Where its exported copy is, or will be: in Hugging Face's cache, so that all of a user's stores share it."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(model).expanduser()
    # A folder's model may be trained further in place.
    files = sorted((file.name, file.stat().st_mtime_ns) for file in folder.glob("*.*")) if folder.is_dir() else None
    source = (os.path.abspath(folder), files) if files is not None else hub_name(model)
    return Path(HF_ASSETS_CACHE, "habitus", hashlib.sha256(ascii((_EXPORT_VERSION, source)).encode()).hexdigest()[:16])


def is_exported(model: str) -> bool:
    return (export_folder(model) / DETAILS).exists()


def hub_name(model: str) -> str:
    return model if "/" in model else f"sentence-transformers/{model}"


def unavailable(model: str, cause: object) -> ModelUnavailableError:
    why = str(cause).strip().partition("\n")[0][:160].rstrip(".") or type(cause).__name__
    return ModelUnavailableError(
        f"The model {model} could not be loaded or fetched ({why}). "
        "Connect to the internet once, or set embedding.model to a folder that holds it."
    )
