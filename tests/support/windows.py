"""A pytest plug-in for Windows, loaded with `-p tests.support.windows`. It skips the tests that cannot run there."""

import shutil

import pytest

POSIX_ONLY = {
    "it checks permission bits": (
        "test_a_new_store_is_migrated_private_and_encrypted",
        "test_existing_files_come_back_byte_for_byte_and_no_secret_is_copied_or_shown",
        "test_traes_prompt_is_redacted_and_saved",
    ),
    "it makes symbolic links": (
        "test_a_link_and_an_encoding_survive",
        "test_a_link_out_of_the_repository_is_not_written_through",
        "test_a_link_that_came_with_the_repository_is_not_written_through",
        "test_a_link_to_nothing_is_kept_and_one_to_itself_refused",
        "test_two_tools_linked_to_one_rule_file_keep_it_until_both_leave",
    ),
    "Wine lacks a socket option that it needs": ("test_the_real_clients_send_it_and_their_replies_can_be_recorded",),
    "it runs a shell script": (
        "test_a_log_that_git_tracks_is_left_alone",
        "test_cline_runs_its_script",
        "test_its_own_tool_forks_it_and_another_gets_a_brief",
    ),
    "it expects POSIX's words, paths, line ends or default encoding": (
        "test_a_mistake_gets_one_line[arguments10-No such file]",
        "test_all_connects_those_found_and_goes_past_a_broken_one",
        "test_each_loader_gives_what_the_command_gives",
        "test_the_command_writes_the_latest_conversation_and_reads_no_other_project",
    ),
}


def pytest_ignore_collect(collection_path):
    """The tests of faults set resource limits, which Windows lacks."""
    return collection_path.parts[-2:] == ("daemon", "test_faults.py") or None


def pytest_collection_modifyitems(items):
    for item in items:
        for reason, names in POSIX_ONLY.items():
            if item.name in names or item.originalname in names:
                item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Wine has no git. habitus does without it, but a test that makes a repository cannot."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(FileNotFoundError) and not shutil.which("git"):
        commands = [entry.locals.get("args") for entry in call.excinfo.traceback if entry.name == "__init__"]
        if any(isinstance(command, list) and command[:1] == ["git"] for command in commands):
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, "it needs git")
    return report
