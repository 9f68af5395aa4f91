"""What this machine publishes, and how it is laid out in parts."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from habitus.context import Context
from habitus.devices.wire import Item, TravellingHandoff
from habitus.handoff.service.handoffs import Handoffs
from habitus.model import Statement, Verdict

_PART_ITEMS = 250
_MOST_SMALL_PARTS = 16


class Layout(NamedTuple):
    kept: list[str]
    new: list[list[str]]
    """The items of each part to write."""
    erases: bool
    """Something that was published is taken back."""


def fingerprint_of_state(context: Context) -> str:
    """Changes whenever `outgoing_items` may."""
    db = context.store.db
    counts = [db.changes(what) for what in ("statements", "verdicts", "handoffs", "spaces")]
    return digest(repr([counts, context.store.projects.all(), context.settings.devices.private_projects]).encode())


def outgoing_items(context: Context, elsewhere: Collection[str]) -> Iterator[Item]:
    """What was made here, and what is held here but not `elsewhere`, such as a removed machine's words."""
    store = context.store
    marked = context.private_projects()
    private = {checkout for checkout, label in store.projects.labels().items() if label in marked}
    statements, verdicts = list(store.statements.all()), store.verdicts.all()

    def stays(statement: Statement) -> bool:
        return statement.about_machine or (statement.device, statement.project) in private

    travelling = _travelling(statements, verdicts, {statement.key for statement in statements if stays(statement)})
    projects = set()
    for statement in statements:
        item = Item(statement=statement)
        if statement.key in travelling and (statement.device == store.device or item.name not in elsewhere):
            projects.add((statement.device, statement.project))
            yield item
    for verdict in verdicts:
        item = Item(verdict=verdict)
        if verdict.device == store.device or item.name not in elsewhere:
            yield item
    identified = {checkout.root for checkout in store.projects.local() if checkout.remote or checkout.root_commit}
    for root, payload in Handoffs(context).travelling().items():
        if root in identified and (store.device, root) not in private:
            projects.add((store.device, root))
            yield Item(handoff=TravellingHandoff(device=store.device, root=root, payload=payload))
    yield from (Item(project=checkout) for checkout in store.projects.all() if checkout[:2] in projects)
    # The folders of a space that has nothing to send would only give a client's name away.
    spaces, labels = context.spaces, store.projects.labels()
    sending = {None, *(spaces.name_of(labels.get((device, root), root)) for device, root in projects if root)}
    yield from (Item(space=folder) for folder in store.spaces.all() if folder.space in sending)


def _travelling(statements: Iterable[Statement], verdicts: Iterable[Verdict], staying: set[str]) -> set[str]:
    """The keys of the statements that may leave. New words for a memory that stays home stay home too."""
    held_back = set(staying)
    keys = {statement.key for statement in statements if statement.origin != "edited"} - held_back
    for verdict in verdicts:
        if verdict.ruling in ("edit", "polish") and verdict.value:
            sources = {span.key for span in verdict.targets}
            # A polished line is made of all that it cites, so it may give any of them away.
            if verdict.ruling == "polish" and sources & held_back:
                held_back.add(verdict.value)
            elif sources & keys:
                keys.add(verdict.value)
    return keys - held_back


def lay_out(lines: Mapping[str, bytes], sent: Mapping[str, Mapping[str, str]], intact: Collection[str]) -> Layout:
    """Choose the parts to keep and to write. A part never changes, so one with anything outdated is replaced."""
    digests = {item: digest(line) for item, line in lines.items()}
    current = [part for part, items in sent.items() if all(digests.get(item) == known for item, known in items.items())]
    kept = [part for part in current if part in intact]
    small = [part for part in kept if len(sent[part]) < _PART_ITEMS // 2]
    if len(small) > _MOST_SMALL_PARTS:
        kept = [part for part in kept if part not in small]
    placed = {item for part in kept for item in sent[part]}
    rest = [item for item in lines if item not in placed]
    # A handoff is replaced often, and should not take lasting things with it.
    new = [[item] for item in rest if item.startswith("handoff ")]
    rest = [item for item in rest if not item.startswith("handoff ")]
    new += [rest[start : start + _PART_ITEMS] for start in range(0, len(rest), _PART_ITEMS)]
    words = ("statement ", "verdict ")
    erases = any(
        item.startswith(words) and digests.get(item) != known
        for items in sent.values()
        for item, known in items.items()
    )
    return Layout(kept, new, erases or any(b'"ruling":"forget"' in lines[item] for item in rest))


def digest(line: bytes) -> str:
    return hashlib.blake2b(line, digest_size=12).hexdigest()


def withdrawals(before: Collection[str], offered: Collection[str]) -> Iterator[Item]:
    """For each statement that this machine has published or withdrawn `before`, and does not offer now."""
    keys = {item.partition(" ")[2] for item in before if item.startswith(("statement ", "withdrawn "))}
    return (Item(withdrawn=key) for key in sorted(keys) if f"statement {key}" not in offered)
