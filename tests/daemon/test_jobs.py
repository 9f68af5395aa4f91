"""The daemon's jobs, run in this process."""

import pytest

from habitus.core.facade import Habitus
from habitus.core.syncing import Syncing
from habitus.daemon.loop import _Daemon
from habitus.system.paths import Paths
from tests.support.records import say


@pytest.fixture
def daemon():
    daemon = _Daemon(Paths.locate())
    daemon._follow_config()
    daemon._open_store()
    daemon._schedule.take(0)
    yield daemon
    daemon.close()


def run(daemon, job):
    daemon._schedule.ask(job)
    daemon._step(daemon._jobs)


def test_packs_that_could_not_be_written_while_learning_are_reported_and_tried_again(daemon, monkeypatch):
    problems = ["AGENTS.md is read-only."]
    monkeypatch.setattr(Habitus, "publish", lambda self: problems)
    monkeypatch.setattr(Syncing, "has_work", lambda self: False)
    say(daemon._jobs.habitus, "Sign every commit")
    run(daemon, "learn")
    daemon._step(daemon._jobs)
    assert daemon._problems == {"publish": "AGENTS.md is read-only."}
    assert daemon._schedule.is_retrying("publish")
    problems.clear()
    run(daemon, "publish")
    assert (daemon._problems, daemon._schedule.is_retrying("publish")) == ({}, False)


def test_learning_that_failed_waits_for_its_retry(daemon, monkeypatch):
    monkeypatch.setattr(Syncing, "learn", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(Syncing, "has_work", lambda self: True)
    run(daemon, "learn")
    assert "ZeroDivisionError" in daemon._problems["learn"]
    assert "learn" not in daemon._schedule.take(0)[0]
    assert daemon._schedule.is_retrying("learn")
