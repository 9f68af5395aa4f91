import pytest

from habitus.targets.environment import named_folder, named_session, shell_tool


@pytest.mark.parametrize(
    ("env", "tool"),
    [
        ({"CLAUDECODE": "1", "AI_AGENT": "x"}, "claude-code"),
        ({"CODEX_THREAD_ID": "7"}, "codex"),
        ({"OPENCODE": "1"}, "opencode"),
        ({"AI_AGENT": "new-tool"}, "agent"),
        ({"CLAUDECODE": "", "CODEX_HOME": "/x", "CURSOR_TRACE_ID": "1", "TERM_PROGRAM": "vscode"}, None),
    ],
)
def test_whose_shell_this_is(env, tool):
    assert shell_tool(env) == tool


def test_the_folder_and_the_conversation_that_a_tool_names(home):
    assert named_folder({"WORKSPACE_FOLDER_PATHS": f"/gone,{home}"}) == str(home)
    assert named_session({"CLAUDE_CODE_SESSION_ID": "s"}) == ("claude-code", "s")
    assert (named_folder({}), named_session({})) == (None, None)
