"""Reading logs into a real store, with no model."""

import subprocess

from habitus.config import settings_of
from habitus.core.facade import Habitus
from habitus.store.tables.journal import Selection
from tests.support.logs import write_lines


def typed(habitus):
    habitus.syncing.read()
    return [event.text for event in habitus.store.journal.events(Selection(roles=["human"]))]


def configured(**sources):
    return Habitus(settings=settings_of({"sources": sources}))


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], check=True)


def repository(folder, remote=None):
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"begin {folder} {folder.stat().st_ctime_ns}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def rollout(home, name, day, *payloads, **meta):
    """A Codex conversation whose lines all bear one time. A string is a typed message."""
    at = f"2026-02-{day:02}T09:00:00.000Z"
    payloads = [{"type": "user_message", "message": each} if isinstance(each, str) else each for each in payloads]
    return write_lines(
        home / f".codex/sessions/rollout-{name}.jsonl",
        {"timestamp": at, "type": "session_meta", "payload": {"id": name, "cwd": str(home / "shop")} | meta},
        *({"timestamp": at, "type": "event_msg", "payload": payload} for payload in payloads),
    )
