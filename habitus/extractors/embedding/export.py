"""Exports a sentence-transformers model to ONNX in 8 bits: `python -m habitus.extractors.embedding.export MODEL`.

It runs once for each model, in a process of its own, so that the worker never holds torch.
"""

from __future__ import annotations

import json
import logging
import os
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from habitus.errors import ModelUnavailableError
from habitus.extractors.embedding.loading import open_model
from habitus.extractors.embedding.models import DETAILS, GRAPH, WORDS, export_folder, is_default_model, unavailable
from habitus.extractors.embedding.runtime import Runtime, save_optimised
from habitus.extractors.embedding.tokens import save_tokenizer
from habitus.system.files import write_atomic

MIDDLE_LAYER = 9
"""The default model also gives this layer's states. It keeps more of how a thing was said than the last one does."""
_LEAST_COSINE = 0.95
_SAMPLES = ("Keep it short", "We decided to use SQLite for the Job Queue, since it needs no server.", "Đừng dùng tab")


def export(model: str) -> None:
    """Write its export folder. A model that has no faithful export is marked to be run by the library."""
    folder = export_folder(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if (folder / DETAILS).exists():
            return
        loaded = open_model(model)
        folder.mkdir(exist_ok=True)
        try:
            details = _convert(loaded, folder, with_middle=is_default_model(model))
        except OSError:
            raise
        except Exception as error:
            if is_default_model(model):
                raise unavailable(model, error) from error
            details = {"most_tokens": None}
        write_atomic(folder / DETAILS, json.dumps(details))


def _convert(loaded: Any, folder: Path, *, with_middle: bool) -> dict[str, int | None]:
    from onnxruntime.quantization import quantize_dynamic

    wanted = loaded.encode(list(_SAMPLES), normalize_embeddings=True)
    save_tokenizer(loaded.tokenizer.backend_tokenizer.to_str(), folder)
    np.save(folder / WORDS, loaded[0].auto_model.get_input_embeddings().weight.detach().half().numpy())
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        exact, small = Path(scratch, "exact.onnx"), Path(scratch, "small.onnx")
        _trace(loaded, exact, with_middle)
        # With the eighth bit of a weight, sums overflow on processors that lack VNNI.
        quantize_dynamic(exact, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        save_optimised(small, folder / GRAPH)
    most_tokens = min(loaded.max_seq_length, 512)
    found = np.array([outputs[0] for outputs in Runtime(folder, most_tokens).run(_SAMPLES)])
    if ((found * wanted).sum(1) / np.linalg.norm(found, axis=1)).min() < _LEAST_COSINE:
        raise ValueError("its export gives other vectors")
    return {"most_tokens": most_tokens}


def _trace(loaded: Any, path: Path, with_middle: bool) -> None:
    """Write the graph for one text. Its word vectors are an input: their table is large, and stays on disk."""
    import torch

    inner = loaded[0].auto_model
    inner.set_attn_implementation("eager")
    tokens = torch.tensor([loaded.tokenizer(_SAMPLES[1])["input_ids"]])
    example = tokens, inner.get_input_embeddings()(tokens).detach()
    middle: list[Any] = []
    if with_middle:
        inner.encoder.layer[MIDDLE_LAYER - 1].register_forward_hook(lambda *call: middle.append(call[2]))

    def forward(tokens: Any, words: Any) -> tuple[Any, ...]:
        inner.get_input_embeddings().forward = lambda _: words
        return loaded({"input_ids": tokens, "attention_mask": torch.ones_like(tokens)})["sentence_embedding"], *middle

    wrapper = torch.nn.Sequential(loaded)
    wrapper.forward = forward
    names = ["tokens", "words"]
    lengths = {name: {1: "length"} for name in names}
    torch.onnx.export(
        wrapper.eval(), example, path, input_names=names, dynamic_axes=lengths, opset_version=20, dynamo=False
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        export(sys.argv[1])
    except ModelUnavailableError as failure:
        print(json.dumps(str(failure)))
    except OSError as failure:
        where = export_folder(sys.argv[1]).parent
        cure = "Free some space there, or set HF_ASSETS_CACHE to another folder."
        print(json.dumps(f"The model could not be saved in {where} ({failure.strerror}). {cure}"))
    sys.stdout.flush()
    # Tearing torch down takes a second.
    os._exit(0)
