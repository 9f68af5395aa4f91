"""`python -m habitus.daemon.handoffs HOME` serves the hooks' handoff requests, so that they need no daemon."""

import sys
from pathlib import Path

from habitus.context import Context
from habitus.handoff.service.requests import serve_requests
from habitus.system.paths import Paths

if __name__ == "__main__":
    usual = Paths.locate()
    serve_requests(Context(usual if usual.home == Path(sys.argv[1]) else Paths(Path(sys.argv[1]))))
