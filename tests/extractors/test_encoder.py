import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from habitus.config import DEFAULT_MODEL
from habitus.errors import ModelUnavailableError
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.embedding.loading import open_model
from habitus.extractors.embedding.models import DETAILS, GRAPH, export_folder, is_default_model

pytestmark = pytest.mark.slow


def test_vectors_are_the_plain_models(encoder, find):
    find("use rg instead of grep")
    vectors = encoder.embed(["Add comments to the code", "Don't add comments to the code", "\ud800"])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] == pytest.approx(0.87, abs=0.03)
    assert encoder.embed([]).shape == (0, 384)


def test_the_export_gives_the_librarys_vectors(encoder):
    plain = open_model(DEFAULT_MODEL)
    for texts in (
        ["Đừng dùng tab 😀", "以后都用 pnpm", "naïve café", " a\tb  <s> ", "", "long " * 200],
        ["Всегда пиши тесты", "항상 테스트", "tabs"],
    ):
        assert (encoder.embed(texts) * plain.encode(texts, normalize_embeddings=True)).sum(1).min() > 0.96


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    assert (encoder.embed(["use tabs", "word " * 60])[0] == encoder.embed(["use tabs"])[0]).all()


def test_daily_use_imports_no_torch(encoder):
    code = f"from {Encoder.__module__} import *; Encoder({DEFAULT_MODEL!r}).embed(['a']); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("exportable", [True, False])
def test_another_model_is_exported_or_else_run_by_the_library(tmp_path, monkeypatch, exportable):
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    from habitus.extractors.embedding.export import export

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "keep", "it", "short", "answer"]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "plain")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(tmp_path / "plain")
    # A prompt is the library's doing, and no part of the graph.
    prompts = {} if exportable else {"prompts": {"p": "answer " * 40}, "default_prompt_name": "p"}
    model = SentenceTransformer(str(tmp_path / "plain"), device="cpu", **prompts)
    model.save(folder := str(tmp_path / "other"), create_model_card=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    export(folder)
    assert bool(json.loads((export_folder(folder) / DETAILS).read_bytes())["most_tokens"]) == exportable
    other = Encoder(folder)
    assert other.embed(["Keep it short"])[0] @ model.encode("Keep it short", normalize_embeddings=True) > 0.99
    assert other.embed([]).shape == (0, 32)
    if exportable:
        (export_folder(folder) / GRAPH).write_bytes(b"cut")
        with pytest.raises(ModelUnavailableError, match="was damaged"):
            Encoder(folder)
        assert not (export_folder(folder) / DETAILS).exists()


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
