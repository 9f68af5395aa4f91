"""A fixed store for the TUI, which owes nothing to the extractor, and a way to press keys on it."""

from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np

from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.texts import Claim
from habitus.ui.tui.app import ReviewApp
from habitus.worker.vectors import packed
from tests.support.records import event, statement

SHOP = Path("/code/shop")
_VECTOR = packed(np.eye(384)[0])


def put(habitus, text, day=0, *, around="{}", tool="claude-code", project=str(SHOP), related=(), alike=(), **fields):
    """`around` is the whole message. `related` maps earlier texts to their relation with this one."""
    place = {"tool": tool, "project": project}
    message = event(around.format(text), day, **place)
    before, after = (event(reply, day, role="assistant", **place) for reply in ("It is done. What next?", "Will do."))
    store = habitus.store
    with store.db.writing():
        habitus.note_projects([project] if project else [])
        store.journal.add([before, message, after], extract=False)
        store.admit([statement(text, message=message, device=store.device, **fields)], link=False)
        relations = {fingerprint(other): relation for other, relation in dict(related).items()}
        store.texts.set_embedding(Claim(fingerprint(text), text, _VECTOR), relations, [*map(fingerprint, alike)])
        store.update_memories()


def fill(habitus):
    decision = {"kind": "decision", "scope": "project"}
    put(habitus, "I am a backend engineer.", 0, kind="identity")
    put(habitus, "We use PostgreSQL.", 1, tags=("database",), **decision)
    put(habitus, "We use SQLite.", 2, tags=("database",), related={"We use PostgreSQL.": "opposes"}, **decision)
    for day in (3, 8, 9):
        put(habitus, "Never commit without asking.", day, tool="codex", tags=("git",))
    put(habitus, "Keep answers short.", 4, tool="cursor", project="/code/blog")
    put(habitus, "Explain every step.", 5, related={"Keep answers short.": "unsure"})
    put(habitus, "Be brief in answers.", 6, alike=["Keep answers short."])
    put(
        habitus,
        "Use uv, not pip.",
        10,
        around="The install is slow. {} Then rerun it.",
        strength="candidate",
        score=0.7,
    )
    put(habitus, "Đừng thêm thư viện mới.", 11, strength="candidate", score=0.6, scope="project")
    put(habitus, "以后代码注释都用英文。", 12, tool="codex", strength="candidate", score=0.5)


def texts(habitus, status="active"):
    return {memory.text for memory in habitus.memories([status])}


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def wait_until_idle(pilot):
    await pilot.pause()
    while pilot.app.workers:
        await pilot.pause(0.01)
        await pilot.pause()


async def press(pilot, *keys):
    """Wait after each, as a person does who looks at the screen."""
    await wait_until_idle(pilot)
    for key in keys:
        await pilot.press(key)
        await wait_until_idle(pilot)


@asynccontextmanager
async def reviewing(habitus, *keys, size=(80, 24)):
    app = ReviewApp(habitus, SHOP)
    try:
        async with app.run_test(size=size) as pilot:
            await press(pilot, *keys)
            yield pilot
    finally:
        assert app.tasks.close() == []
