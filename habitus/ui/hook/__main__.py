"""Runs the hook. Whatever happens it exits 0, and soon: in most tools another status blocks the person's prompt."""

import os
import sys
import threading

PATIENCE_SECONDS = 8


def _run(tool: str, event: str, home: str) -> None:
    try:
        from habitus.ui.hook.run import respond

        sys.stdout.buffer.write(respond(tool, event, home, sys.stdin.buffer.read()).encode())
        sys.stdout.flush()
    except Exception as error:
        _record(error)


def _record(error: Exception) -> None:
    from pathlib import Path

    from habitus.system.paths import Paths
    from habitus.targets.hook_failures import record_failure

    tool, event, home = sys.argv[1:4]
    record_failure(Paths(Path(home)), tool, event, error)


def _main(tool: str, event: str, home: str) -> None:
    # A thread, since Windows has no alarm signal.
    answering = threading.Thread(target=_run, args=(tool, event, home), daemon=True)
    answering.start()
    answering.join(PATIENCE_SECONDS)
    if answering.is_alive():
        raise TimeoutError


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:4])
    except TimeoutError as late:
        _record(late)
    finally:
        os._exit(0)
