"""From a request to the pack, and what becomes of a polished line."""

import json
import os
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from habitus.config import Polish
from habitus.core.configuring import set_setting
from habitus.errors import HabitusError
from habitus.polish.models import model_named
from habitus.polish.requests import MOST_TOKENS, plan
from habitus.polish.running import is_weekly_run_due, run_weekly
from habitus.polish.waiting import waiting
from habitus.text.strings import estimate_tokens
from habitus.ui.cli.polish import offer_polish
from tests.support.in_process import run
from tests.support.reviewing import press, reviewing, screen_text

RANT, LINE = "ugh that commit message is way too long, keep them short", "Keep commit messages short."
RULE = "From now on always use tabs."
posix = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a shell script")


def program(home, monkeypatch, script):
    (home / "bin").mkdir(exist_ok=True)
    (home / "bin/claude").write_text(f"#!/bin/sh\n{script}\n")
    (home / "bin/claude").chmod(0o700)
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")


def test_a_good_line_applies_a_bad_one_is_named_and_undo_restores_the_pack(person, chat):
    person.says(RANT, RULE)
    folder = person.home / "code/shop"
    before = person.habitus.pack(folder).markdown(), run("polish", "--print").stdout
    done = chat.answers(chat.line(LINE, "commit"), chat.line("Write long commit messages in Latin.", "commit"))
    assert "Refused: Write long" in done.stderr
    assert (person.pack(), ["tabs" in text for text in person.having("candidate")]) == ([LINE], [True])
    [memory] = person.habitus.memories()
    assert ([each.quote for each in memory.evidence], memory.worded_by) == ([RANT], "a chat")
    assert not [*plan(person.habitus)]
    run("polish", "--undo")
    assert (person.habitus.pack(folder).markdown(), run("polish", "--print").stdout) == before


def test_it_survives_a_new_reading_and_a_later_run_sends_only_what_is_new(person, chat):
    person.says(RANT)
    chat.answers(chat.line(LINE, "commit"))
    person.habitus.store.backlog.refill()
    person.says(RULE)
    request = json.loads(run("polish", "--print").stdout)
    assert ([q["text"] for q in request["quotes"]], [each["text"] for each in request["lines"]]) == ([RULE], [LINE])
    assert LINE in person.pack()


def test_it_yields_to_a_change_of_mind(person, chat):
    person.says("ugh no, use pnpm here, not npm")
    chat.answers(chat.line("Use pnpm, not npm.", "pnpm", "decision", "project"))
    person.says("I changed my mind, use yarn instead of pnpm.")
    assert ["yarn" in line for line in person.pack()] == [True]


def test_it_goes_when_its_quote_is_forgotten(person, chat):
    person.says(RANT)
    chat.answers(chat.line(LINE, "commit"))
    person.habitus.review.forget(person.habitus.memories()[0].id)
    assert (person.pack(), [*person.habitus.store.statements.all()]) == ([], [])


def test_the_persons_verdicts_are_final(person, chat):
    person.says(RULE, "hmm ok use spaces in that yaml")
    person.habitus.review.pin(next(m.id for m in person.habitus.memories() if "tabs" in m.text))
    request = json.loads(run("polish", "--print").stdout)
    assert RULE not in [quote["text"] for quote in request["quotes"]]
    chat.answers(drop=[request["lines"][0]["id"], *chat.ids("yaml")])
    assert ["tabs" in line for line in person.pack()] == [True]


def test_nothing_of_one_project_gets_into_another(person, chat):
    person.says("always deploy through ops.acme.com")
    person.says(RANT, project="blog")
    chat.answers(chat.line("Always deploy through ops.acme.com.", "acme"), chat.line(LINE, "commit"))
    assert person.pack("blog") == [LINE]
    assert "acme" in "".join(person.pack())


def test_private_projects_and_secrets_are_not_sent_and_a_long_history_takes_several_requests(person, chat):
    person.says("Always bill in cents.", project="client")
    set_setting(person.habitus.paths.config, "devices.private_projects", ["client"])
    talk = person.conversation()
    talk.human("Always log in with the key ghp_" + "a1B2" * 9)
    for number in range(1100):
        talk.human(f"look at row {number} of the sheet")
    person.says()
    printed = run("polish", "--print").stdout
    assert not any(word in printed for word in ("cents", "ghp_", "redacted"))
    assert (len(json.loads(printed)["quotes"]), estimate_tokens(printed) < MOST_TOKENS) == (200, True)


def test_a_request_that_was_pasted_into_a_tool_teaches_nothing(person, chat):
    person.says(RULE)
    before = person.habitus.memories()
    person.says(run("polish", "--print").stdout)
    assert person.habitus.memories() == before
    assert len(person.habitus.store.journal.search("tabs")) == 1


def test_with_no_terminal_nothing_is_sent_or_changed_without_yes(person, chat, home, monkeypatch):
    person.says(RANT)
    program(home, monkeypatch, f"touch {home}/asked")
    with pytest.raises(HabitusError, match="Nothing was sent"):
        run("polish")
    with pytest.raises(HabitusError, match="Nothing was changed"):
        chat.answers(chat.line(LINE, "commit"), yes=False)
    assert ((home / "asked").exists(), LINE in person.pack()) == (False, False)


@posix
@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo Not logged in >&2; exit 1", "signed in"), ("sleep 60", "0.5 s"), ("echo Hi", "no JSON")],
)
def test_a_tool_that_fails_gets_one_line_and_changes_nothing(person, chat, home, monkeypatch, script, cause):
    person.says(RULE)
    before = person.pack()
    program(home, monkeypatch, script)
    monkeypatch.setenv("HABITUS_POLISH__TIMEOUT_SECONDS", "0.5" if "sleep" in script else "60")
    with pytest.raises(HabitusError, match=cause):
        run("polish", "--with", "claude-code", "--yes")
    assert (person.pack(), len([*plan(person.habitus)])) == (before, 1)


@posix
async def test_a_weekly_result_waits_for_the_review_where_lines_are_chosen(person, chat, home, monkeypatch):
    habitus = person.habitus
    person.says(RANT, "stop putting emojis everywhere")
    lines = [chat.line(LINE, "commit"), chat.line("Don't put emojis everywhere.", "emojis")]
    (home / "reply").write_text(json.dumps({"memories": lines}))
    program(home, monkeypatch, f"cat {home}/reply")
    habitus.settings = replace(habitus.settings, polish=Polish(tool="claude-code", weekly=True))
    assert is_weekly_run_due(habitus)
    run_weekly(habitus)
    assert (is_weekly_run_due(habitus), LINE in person.pack()) == (False, False)
    async with reviewing(habitus) as pilot:
        assert RANT in screen_text(pilot.app)
        await press(pilot, "down", "space", "enter")
        assert (LINE in person.pack(), "Don't put emojis everywhere." in person.pack()) == (True, False)
        await press(pilot, "u")
    assert (LINE in person.pack(), waiting(habitus)) == (False, {})


def test_a_reply_from_a_models_shell_waits_and_a_forget_discards_it(person, chat, monkeypatch):
    person.says(RANT, RULE)
    monkeypatch.setenv("AI_AGENT", "1")
    chat.answers(chat.line(LINE, "commit"))
    assert (LINE in person.pack(), len(waiting(person.habitus))) == (False, 1)
    person.habitus.review.forget(person.habitus.memories()[0].id)
    assert waiting(person.habitus) == {}


async def test_a_model_polishes_through_mcp(person, chat, home, monkeypatch):
    from mcp.server import MCPServer

    from habitus.ui.mcp import polishing
    from habitus.ui.mcp.host import Host

    person.says(RANT)
    person.says(RULE, project="blog")
    monkeypatch.chdir(home / "code/shop")
    polishing.register(server := MCPServer("habitus"), host := Host())
    request = (await server.call_tool("get_polish_request", {})).content[0].text
    assert [quote["text"] for quote in json.loads(request)["quotes"]] == [RANT]
    answer = await server.call_tool("submit_polish", {"reply": json.dumps({"memories": [chat.line(LINE, "commit")]})})
    host.close()
    assert "habitus review" in answer.content[0].text
    assert (LINE in person.pack(), len(waiting(person.habitus))) == (False, 1)


@pytest.mark.parametrize("name", ["address", "ollama"])
def test_an_address_and_ollama_are_asked_in_their_own_shapes(habitus, monkeypatch, name):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append((self.path, self.headers["Authorization"], body["messages"][0]["content"]))
            self.send_response(200)
            self.end_headers()
            message = {"message": {"content": "hello"}}
            self.wfile.write(json.dumps(message | {"choices": [message]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", host := f"127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HABITUS_POLISH_KEY", "k")
        assert model_named(name, Polish(address=f"http://{host}/v1", model="m"), habitus.places()).ask("hi") == "hello"
    assert seen == [("/v1/chat/completions", "Bearer k", "hi") if name == "address" else ("/api/chat", None, "hi")]


@posix
@pytest.mark.parametrize(
    ("tool", "yes", "sent"), [("claude", True, True), ("claude", False, False), ("codex", True, False)]
)
def test_init_sends_unasked_only_with_yes_and_only_what_the_vendor_has_seen(
    person, chat, home, monkeypatch, tool, yes, sent
):
    person.says(RANT)
    (home / "reply").write_text(json.dumps({"memories": [chat.line(LINE, "commit")]}))
    program(home, monkeypatch, f"cat {home}/reply")
    (home / "bin/claude").rename(home / "bin" / tool)
    habitus = person.habitus
    habitus.settings = replace(habitus.settings, polish=Polish(tool={"claude": "claude-code"}.get(tool, tool)))
    offer_polish(habitus, [*plan(habitus)], asks=False, yes=yes)
    assert (LINE in person.pack()) == sent
