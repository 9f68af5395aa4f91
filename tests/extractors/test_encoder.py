import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from habitus.config import DEFAULT_MODEL
from habitus.errors import ModelUnavailableError
from habitus.extractors.encoder import Encoder, is_default_model


def test_vectors_are_the_plain_models(encoder, find):
    find("use rg instead of grep")
    vectors = encoder.embed(["Add comments to the code", "Don't add comments to the code", "\ud800"])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] == pytest.approx(0.87, abs=0.01)
    assert encoder.embed([]).shape == (0, 384)


def test_saving_memory_changes_no_vector(encoder):
    from sentence_transformers import SentenceTransformer

    plain = SentenceTransformer(DEFAULT_MODEL, device="cpu", local_files_only=True)
    for texts in (["Đừng dùng tab 😀", "以后都用 pnpm", "naïve café"], ["Всегда пиши тесты", "항상 테스트", "tabs"]):
        assert encoder.embed(texts) == pytest.approx(plain.encode(texts, normalize_embeddings=True), abs=1e-5)


def test_no_model_and_no_hub_is_one_clear_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = os.environ | {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        code = f"from habitus.extractors.encoder import Encoder; Encoder({DEFAULT_MODEL!r})"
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
