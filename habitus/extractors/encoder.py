"""The sentence model. Torch is imported only when one is constructed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from habitus.errors import ModelUnavailableError

Vectors = NDArray[np.float32]

_BATCH = 32
_REACH_SECONDS = 5


class Encoder:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        folder = _on_this_machine(model)
        if folder is None:
            _check_hub(model)
        try:
            self._model = _load(folder or model, local=folder is not None)
        except Exception as error:
            if folder is None or Path(model).expanduser().is_dir():
                raise _unavailable(model, error) from error
            self._model = _finish_download(model)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        if not texts:
            return np.zeros((0, self._model.get_embedding_dimension()), np.float32)
        vectors = self._model.encode(
            [_encodable(text) for text in texts], batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _hub_name(model: str) -> str:
    return model if "/" in model else f"sentence-transformers/{model}"


def _on_this_machine(model: str) -> str | None:
    if (folder := Path(model).expanduser()).is_dir():
        return str(folder)
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(_hub_name(model), "config.json")
    except ValueError as error:
        raise _unavailable(model, "it is neither a folder nor a model's name") from error
    return str(Path(config).parent) if isinstance(config, str) else None


def _check_hub(model: str) -> None:
    """One short request, before the slow import and in place of the library's minutes of retries."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(_hub_name(model), "config.json"), timeout=_REACH_SECONDS)
    except Exception as error:
        raise _unavailable(model, error) from error


def _finish_download(model: str) -> Any:
    """An interrupted download leaves a cached folder that does not load."""
    _check_hub(model)
    try:
        return _load(model, local=False)
    except Exception as error:
        raise _unavailable(model, error) from error


def _load(source: str, *, local: bool) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    if local:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return SentenceTransformer(source, device="cpu", local_files_only=local)


def _unavailable(model: str, cause: object) -> ModelUnavailableError:
    why = str(cause).strip().partition("\n")[0][:160].rstrip(".") or type(cause).__name__
    return ModelUnavailableError(
        f"The model {model} could not be loaded or fetched ({why}). "
        "Connect to the internet once, or set embedding.model to a folder that holds it."
    )
