"""The sentence model. Torch is imported only when one is constructed."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from habitus.config import DEFAULT_MODEL
from habitus.errors import ModelUnavailableError

if TYPE_CHECKING:
    from habitus.extractors.embedding.bert import Bert

Vectors = NDArray[np.float32]

_BATCH = 16
_REACH_SECONDS = 5


class Encoder:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        # Torch's threads otherwise spin while they wait for each other, which on a busy machine costs tenfold.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        with _without_garbage_collection():
            self._bert = _open_default(model) if is_default_model(model) else None
            self._other = None if self._bert else open_model(model)

    @property
    def is_default(self) -> bool:
        return self._bert is not None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        if self._bert:
            return self._bert.embed(_encodable(texts))
        assert self._other is not None
        if not texts:
            return np.zeros((0, self._other.get_embedding_dimension()), np.float32)
        vectors = self._other.encode(
            _encodable(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)

    def classify(self, texts: Sequence[str], weights: Mapping[str, NDArray[Any]]) -> Vectors:
        """The outputs of the adapter in `weights`, a row for each text. Only for the model that it was fitted on."""
        assert self._bert is not None
        return self._bert.classify(_encodable(texts), weights)

    def pieces(self, words: Sequence[str]) -> list[Vectors]:
        """The input vectors of each word's pieces, which cost no run of the model. Only for the default one."""
        assert self._bert is not None
        return self._bert.pieces(_encodable(words))


def is_default_model(model: str) -> bool:
    """A folder counts if it is named after the model, as a clone or a cached snapshot is."""
    name = DEFAULT_MODEL.partition("/")[2]
    return any(part == name or part.endswith((f"--{name}", f"_{name}")) for part in Path(model).parts)


def _encodable(texts: Sequence[str]) -> list[str]:
    return [text.encode(errors="replace").decode() for text in texts]


def _open_default(model: str) -> Bert:
    folder = _on_this_machine(model)
    if not (folder and all(Path(folder, name).is_file() for name in ("model.safetensors", "tokenizer.json"))):
        # The library knows how to download it, or to say why it cannot.
        open_model(model)
    from habitus.extractors.embedding.bert import Bert

    try:
        return Bert(Path(_on_this_machine(model) or model))
    except (OSError, ValueError, KeyError) as error:
        raise _unavailable(model, error) from error


def open_model(model: str) -> Any:
    """A `SentenceTransformer`: from this machine if it can be, with no connection at all."""
    if folder := _on_this_machine(model):
        try:
            return _load(folder, local=True)
        except Exception as error:
            # A cached folder that does not load was left by an interrupted download, which can be finished.
            if Path(model).expanduser().is_dir():
                raise _unavailable(model, error) from error
    _check_hub(model)
    try:
        return _load(model, local=False)
    except Exception as error:
        raise _unavailable(model, error) from error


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


def _load(source: str, *, local: bool) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.set_verbosity_error()
    if local:
        logging.disable_progress_bar()
    return SentenceTransformer(source, device="cpu", local_files_only=local)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Loading makes a million lasting objects, and looking through them for garbage takes a quarter of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if enabled:
            gc.enable()


def _unavailable(model: str, cause: object) -> ModelUnavailableError:
    why = str(cause).strip().partition("\n")[0][:160].rstrip(".") or type(cause).__name__
    return ModelUnavailableError(
        f"The model {model} could not be loaded or fetched ({why}). "
        "Connect to the internet once, or set embedding.model to a folder that holds it."
    )
