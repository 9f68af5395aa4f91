"""The `habitus` command."""


def main() -> None:
    from habitus.ui.cli.app import run

    run()


if __name__ == "__main__":
    main()
