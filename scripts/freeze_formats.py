"""Write a small store, export and device folder of this version, which every later version must open whole.

    python scripts/freeze_formats.py tests/frozen/NAME

Run it when a format changes. A folder that has been released is never written again.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import HABITUS, throw_away_home
from habitus import AIConversation
from habitus.core import privacy
from habitus.core.facade import Habitus
from habitus.core.spaces import add_space
from habitus.core.writing import written_statement
from habitus.demo import PROJECT, load_demo
from habitus.devices.group import Group
from habitus.model import Finding, Verdict
from habitus.store.db.identifiers import statement_of
from habitus.system.clock import microseconds, now


def run(*arguments: object) -> str:
    return subprocess.check_output([*HABITUS, *map(str, arguments)], encoding="utf-8")


def polish(habitus: Habitus) -> None:
    """A run that rewords one memory, citing also a sentence that gave none, and demotes another."""
    store = habitus.store
    raw, demoted = (next(m for m in habitus.memories() if word in m.text) for word in ("pytest", "emoji"))
    event = next(e for e in store.journal.events() if e.role == "human" and not store.statements.in_messages([e.key]))
    whole = {"start": 0, "end": len(event.text), "text": event.text, "score": 0.1}
    quoted = statement_of(
        Finding(kind="preference", scope="user", strength="hint", **whole), event, "quoted", store.device
    )
    words = written_statement(habitus, "Write tests with pytest.", "edited", project=None, kind="preference")
    store.admit([quoted, words.model_copy(update={"worded_by": "codex"})])
    for ruling, statements, value in (
        ("polish", [*store.statements.of_memory(raw.id), quoted, words], words.key),
        ("demote", store.statements.of_memory(demoted.id), None),
    ):
        when = {"at": now(), "clock": microseconds(now()), "device": store.device}
        targets = tuple(statement.span for statement in statements)
        store.record([Verdict(id=os.urandom(8).hex(), ruling=ruling, targets=targets, value=value, run="1", **when)])
    store.update_memories()


def fill(habitus: Habitus, folder: Path) -> None:
    """One of everything that is stored."""
    subprocess.run(["git", "init", "-q", folder / PROJECT], check=True)
    subprocess.run(["git", "-C", folder / PROJECT, "remote", "add", "origin", "https://example.com/shop"], check=True)
    load_demo(habitus, folder)
    texts = ["Sign every commit", "Never mention zebras", "Write in haiku", "Wrap lines at 100", "Keep lines short"]
    edited, forgotten, rejected, *merged = (habitus.writing.remember(text, folder / PROJECT).id for text in texts)
    review = habitus.review
    review.edit(edited, "Sign each commit with GPG")
    review.set_scope("project", edited)
    review.pin(edited)
    review.undo(review.unpin(edited).id)
    review.reject(rejected)
    review.merge(*merged)
    review.keep(merged[0])
    review.accept(habitus.writing.propose("Explain each regex", "codex", folder / PROJECT).id)
    review.forget(forgotten)
    add_space(habitus, "work", [str(folder / "client")])
    (folder / "client").mkdir()
    habitus.writing.remember("Bill by the hour", folder / "client")
    polish(habitus)
    privacy.pause(habitus)
    privacy.resume(habitus)
    privacy.purge(habitus, privacy.plan_purge(habitus, tool="gemini"))
    with AIConversation(folder / "blog", id="chat") as chat:
        for line in ("Design a login", "/fork create giải pháp B", "Try JWT"):
            chat.record_interaction("user", line)
        chat.get_ai_context()
    with AIConversation(folder / "blog", id="long") as chat:
        chat.record_interaction("assistant", "A reply that is long enough to be stored deflated. " * 10)
    run("handoff", "--project", folder / PROJECT)


def main(target: Path) -> None:
    target.mkdir(parents=True)
    with throw_away_home() as home:
        with Habitus() as habitus:
            fill(habitus, home)
            Group(habitus).init(str(target / "devices"), "laptop")
            code, spaces = Group(habitus).code(), habitus.spaces.folders
        expected = {
            "code": code,
            "spaces": spaces,
            "memories": json.loads(run("list", "--all", "--json")),
            "journal": [json.loads(line) for line in run("journal", "--json").splitlines()],
        }
        (target / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1), encoding="utf-8")
        run("export", target / "export.json")
        (target / "store/state").mkdir(parents=True)
        for name in ("store.db", "store.key", "store.json", "ledger.jsonl", "state/device"):
            shutil.copy(habitus.paths.home / name, target / "store" / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
