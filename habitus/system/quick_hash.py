"""SHA-256 for hooks, from Python's own module. `hashlib` loads OpenSSL, which takes a tenth of a hook's time."""

import sys
from importlib import import_module


def sha256_hex(content: bytes) -> str:
    try:
        module = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        # Some distributions build Python without it.
        module = import_module("hashlib")
    return str(module.sha256(content).hexdigest())
