import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_running_the_model_leaves_no_device_id_or_queued_report(tmp_path):
    (home := tmp_path / "empty").mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    program = """
from habitus.config import DEFAULT_MODEL
from habitus.extractors.embedding.encoder import Encoder
Encoder(DEFAULT_MODEL).embed(["Keep it short"])"""
    subprocess.run([sys.executable, "-c", program], env=env | {"HOME": str(home)}, check=True)
    assert list(home.rglob("*onnxruntime*")) == []
