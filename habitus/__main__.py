"""The `habitus` command."""

import atexit
import gc
import sys


def main() -> None:
    if sys.argv[1:] == ["daemon", "run"]:
        # It stays in memory all day, so it does without the command line's libraries.
        from habitus.daemon.loop import run_in_foreground as run
    else:
        # What imports make lives to the end, so looking through it for garbage only slows the start and the exit.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        from habitus.ui.cli.start import run
    run()


if __name__ == "__main__":
    main()
