"""Running a command in the test's own process, which is far quicker than the `cli` fixture."""

from typer.testing import CliRunner

from habitus.ui.cli.app import build_app


def run(*arguments, status=0):
    """A `HabitusError` is raised, not printed."""
    words = list(map(str, arguments))
    result = CliRunner().invoke(build_app(words[0]), words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
