import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from habitus.config import DEFAULT_MODEL
from habitus.errors import ModelUnavailableError
from habitus.extractors.embedding.encoder import Encoder, is_default_model


def test_vectors_are_the_plain_models(encoder, find):
    find("use rg instead of grep")
    vectors = encoder.embed(["Add comments to the code", "Don't add comments to the code", "\ud800"])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] == pytest.approx(0.87, abs=0.01)
    assert encoder.embed([]).shape == (0, 384)


def test_running_it_directly_gives_the_librarys_vectors(encoder):
    from sentence_transformers import SentenceTransformer

    plain = SentenceTransformer(DEFAULT_MODEL, device="cpu", local_files_only=True)
    for texts in (
        ["Đừng dùng tab 😀", "以后都用 pnpm", "naïve café", " a\tb  <s> ", "", "long " * 200],
        ["Всегда пиши тесты", "항상 테스트", "tabs"],
    ):
        assert encoder.embed(texts) == pytest.approx(plain.encode(texts, normalize_embeddings=True), abs=1e-5)


def test_another_model_runs_through_the_library(encoder, tmp_path):
    (tmp_path / "other").symlink_to(Path(try_to_load_from_cache(DEFAULT_MODEL, "config.json")).parent)
    other = Encoder(str(tmp_path / "other"))
    assert other.embed(["Keep it short"]) == pytest.approx(encoder.embed(["Keep it short"]), abs=1e-5)
    assert other.embed([]).shape == (0, 384)


def test_no_model_and_no_hub_is_one_clear_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = os.environ | {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        code = f"from habitus.extractors.embedding.encoder import Encoder; Encoder({DEFAULT_MODEL!r})"
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=False)
    assert done.stdout == ""
    assert f"ModelUnavailableError: The model {DEFAULT_MODEL} could not be" in done.stderr.splitlines()[-1]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"set embedding\.model"):
        Encoder(str(tmp_path))


def test_the_default_model_is_known_in_a_folder_too():
    name = DEFAULT_MODEL.partition("/")[2]
    assert all(map(is_default_model, [DEFAULT_MODEL, name, f"/models/{name}"]))
    assert not is_default_model("sentence-transformers/all-MiniLM-L6-v2")


def test_eight_bits_are_close_and_independent_of_the_batch():
    import torch

    from habitus.extractors.embedding.linears import exact, quick

    chance = torch.Generator().manual_seed(0)
    weight, bias, states = (torch.randn(*shape, generator=chance) for shape in ((96, 384), (96,), (5, 384)))
    states[1] *= 1000
    states[2] = 0
    found, wanted = quick(weight, bias)(states), exact(weight, bias)(states)
    assert ((found - wanted).norm(dim=1) / wanted.norm(dim=1)).max() < 0.03
    assert torch.allclose(quick(weight, bias)(states[:1]), found[:1], atol=1e-4)
