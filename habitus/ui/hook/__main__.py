"""Whatever happens, the hook exits 0, and soon: in most tools another status blocks the person's prompt."""

import os
import signal
import sys

PATIENCE_SECONDS = 8

if __name__ == "__main__":
    try:
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
            signal.alarm(PATIENCE_SECONDS)
        from habitus.ui.hook.run import respond

        tool, event, home = sys.argv[1:4]
        sys.stdout.buffer.write(respond(tool, event, home, sys.stdin.buffer.read()).encode())
        sys.stdout.flush()
    finally:
        os._exit(0)
