"""Everything in the store as one JSON document, and back. docs/your-data.md gives the format."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from habitus.context import Context
from habitus.core.syncing import Syncing
from habitus.errors import HabitusError
from habitus.handoff.service.handoffs import Handoffs
from habitus.ingest.cleaning import plain_text
from habitus.ingest.exclusions import EXCLUDED, ExclusionFilter
from habitus.ingest.reports import Progress, Report
from habitus.model import Event, Exclusion, Memory, Statement, Status, Verdict
from habitus.sources.registry import all_sources
from habitus.store.rescanning import redacted
from habitus.store.tables.branchings import Branching
from habitus.store.tables.projects import Checkout
from habitus.store.tables.spaces import SpaceFolder
from habitus.system.clock import now
from habitus.system.files import decode
from habitus.text.redact import redact

FORMAT, VERSION = "habitus-export", 2
_CHUNK = 2000
_FORMAT_MEMBER = rf'"format"\s*:\s*"{FORMAT}"'
_ANOTHER_MEMBER = (
    r'\W*"(?:version|memories|projects|spaces|statements|verdicts|bars|handoffs|branches|unread|events)"\s*:'
)
"""How an export starts after a program has put its members in another order."""


def export_chunks(context: Context) -> Iterator[bytes]:
    """The export, one item a line, so that no size of journal needs much memory."""
    store = context.store
    with store.db.reading():
        sections: dict[str, Iterable[Any]] = {
            "memories": store.memories.having(get_args(Status)),
            "projects": (checkout._asdict() for checkout in store.projects.all()),
            "spaces": (folder._asdict() for folder in store.spaces.all()),
            "statements": store.statements.all(),
            "verdicts": store.verdicts.all(),
            "bars": (
                exclusion.model_copy(update={"until": exclusion.until or now()}) for exclusion in store.exclusions()
            ),
            "handoffs": Handoffs(context).exported(),
            "branches": store.branchings.all(),
            "unread": store.backlog.all(),
            "events": store.journal.events(),
        }
        yield f'{{"format": "{FORMAT}", "version": {VERSION}'.encode()
        for name, items in sections.items():
            yield f',\n"{name}": ['.encode()
            for number, item in enumerate(items):
                yield f"{',' * bool(number)}\n{_json(item)}".encode()
            yield b"\n]"
        yield b"}\n"


def is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = decode(file.read(400), "replace")
    if re.search(_FORMAT_MEMBER, head):
        return True
    if not re.match(_ANOTHER_MEMBER, head):
        return False
    import ijson

    with suppress(ijson.JSONError, ValueError, HabitusError):
        return bool(next(_items(path, "format"), None) == FORMAT)
    return False


def import_export(context: Context, path: Path, progress: Progress) -> Report:
    """Merge it into the store; doing so twice changes nothing. What was forgotten or purged here stays so."""
    import ijson

    started, report = now(), Report()
    try:
        version = next(_items(path, "version"), None)
        if type(version) not in (int, float):
            raise HabitusError(f'In {path}, "version" must be a number, not {version!r}. Export it again.')
        if version not in range(1, VERSION + 1):
            raise HabitusError(
                f"{path} is an export of version {version!r}, and this habitus reads 1 to {VERSION}. Upgrade it."
            )
        _merge(context, path, report)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise HabitusError(f"{path} has a bad {error.title}: {place}: {problem['msg']}. Export it again.") from None
    except (ijson.JSONError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise HabitusError(f"{path} is cut short or damaged ({cause}). Export it again.") from None
    return Syncing(context).finish(report, started, progress)


def _merge(context: Context, path: Path, report: Report) -> None:
    store = context.store
    # Reading these first parses the whole file, so a damaged one changes nothing.
    verdicts = [Verdict.model_validate(item) for item in _items(path, "verdicts.item")]
    exclusions = [Exclusion.model_validate(item) for item in _items(path, "bars.item")]
    statements = [Statement.model_validate(item) for item in _items(path, "statements.item")]
    checkouts = [Checkout(**item) for item in _items(path, "projects.item")]
    branchings = [Branching.model_validate(item) for item in _items(path, "branches.item")]
    folders = [TypeAdapter(SpaceFolder).validate_python(item) for item in _items(path, "spaces.item")]
    unread = list(_items(path, "unread.item"))
    known = {exclusion.id for exclusion in store.exclusions()}
    store.projects.put(checkouts)
    store.record(store.spaces.news(folders))
    store.record([*verdicts, *(_by_key_only(exclusion) for exclusion in exclusions if exclusion.id not in known)])
    exclusion_filter = ExclusionFilter(context.settings.sources, store.exclusions())
    copiers = {name for name, source in all_sources().items() if source.copies_other_tools}
    events = (Event.model_validate(item) for item in _items(path, "events.item"))
    while chunk := list(islice(events, _CHUNK)):
        kept = [
            e.model_copy(update={"text": redact(plain_text(e.text))[0]})
            for e in chunk
            if not exclusion_filter.refuses(e, None)
        ]
        context.note_projects({event.project for event in kept if event.project})
        with store.db.writing():
            for is_copy in (False, True):
                part = [event for event in kept if (event.tool in copiers) == is_copy]
                for event in store.journal.add(part, is_copy=is_copy, extract=False):
                    report.tools[event.tool].typed += event.role == "human"
    with store.db.writing():
        store.backlog.add(unread)
        store.branchings.add_missing(each for each in branchings if store.journal.recorders(each.session))
    for item in _items(path, "handoffs.item"):
        Handoffs(context).restore(dict(item))
    # Last, so that what was forgotten here is blanked in all that came with it.
    store.admit(redacted(each) for each in statements if exclusion_filter.refuses(each, None) != EXCLUDED)


def _by_key_only(exclusion: Exclusion) -> Exclusion:
    """Another store's purge keeps out its own messages, not whatever this one has of that tool or time."""
    return exclusion.model_copy(update={"since": exclusion.until}) if exclusion.reason == "purge" else exclusion


def _items(path: Path, prefix: str) -> Iterator[Any]:
    import ijson

    from habitus.sources.parsing.streams import open_log

    with open_log(path) as file:
        yield from ijson.items(file, prefix, use_float=True)


def _json(item: object) -> str:
    if isinstance(item, Memory):
        return item.json()
    if isinstance(item, BaseModel):
        return item.model_dump_json(exclude_defaults=isinstance(item, Event))
    return json.dumps(item, ensure_ascii=False)
