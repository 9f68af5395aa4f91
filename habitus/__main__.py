"""The `habitus` command."""

import sys


def main() -> None:
    if sys.argv[1:] == ["daemon", "run"]:
        # It stays in memory all day, so it does without the command line's libraries.
        from habitus.daemon.loop import run_in_foreground as run
    else:
        from habitus.ui.cli.app import run
    run()


if __name__ == "__main__":
    main()
