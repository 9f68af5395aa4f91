"""One sync: read the other machines' files, then bring our own up to date."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta

from habitus.context import Context
from habitus.core.publish import publish
from habitus.devices import wire
from habitus.devices.incoming import take_back, take_in
from habitus.devices.keys import Keys
from habitus.devices.members import admit_heads
from habitus.devices.outgoing import digest, fingerprint_of_state, lay_out, outgoing_items, withdrawals
from habitus.devices.transport import Transport
from habitus.errors import HabitusError
from habitus.store.keys.pairing import Pairing
from habitus.store.tables.device_parts import Parts
from habitus.system.clock import microseconds, now

_HEARTBEAT = timedelta(hours=6)
_FAULTS: dict[wire.Fault, str] = {
    "damaged": "is damaged, missing or half copied. The next sync tries it again; its machine rewrites a damaged one.",
    "newer": "is in a newer format. Upgrade habitus on this machine.",
    "foreign": "is foreign: it was not written with your key, and is ignored. A machine of yours must join again.",
}


@dataclass
class Outcome:
    received: int = 0
    sent: int = 0
    problems: list[str] = field(default_factory=list)


class Exchange:
    def __init__(self, context: Context, pairing: Pairing, keys: Keys, transport: Transport) -> None:
        self.outcome = Outcome()
        self._context, self._store = context, context.store
        self._pairing, self._keys, self._transport = pairing, keys, transport
        self._parts = Parts(context.store.db)
        self._own_withdrawals: set[str] = set()
        """Found in this machine's files when the store has lost track of them."""
        self._files = transport.listing()
        self._heads = self._read_heads()
        self.manifests = admit_heads(self._heads, pairing, keys)

    @property
    def has_members(self) -> bool:
        return any(self._files[member] for member in self._files if member)

    def receive(self) -> None:
        self._explain_strangers()
        me = self._pairing.me
        for member, manifest in self.manifests.items():
            known = self._pairing.members[member]
            if manifest.sequence < known.sequence:
                if member != me:
                    self._note(f"The files of {known.name} are an older copy, replayed or restored, and are ignored.")
                continue
            # Our own files are read only when they are ahead of the store, as after a restore.
            if member != me or manifest.sequence != self._store.db.meta("devices sequence"):
                self._read_parts(member, manifest)
            known.name, known.sequence, known.heard, known.left = (
                manifest.name,
                manifest.sequence,
                manifest.at,
                manifest.left,
            )
            if member != me and not manifest.left and self._heads[member].version < wire.VERSION:
                self._note(
                    f"{known.name} runs an older habitus, and receives nothing from this machine, not even a forget. "
                    f"Upgrade habitus on {known.name}; it then catches up."
                )
        if self.outcome.received:
            publish(self._context)
        if self._context.store.handoffs.held():
            from habitus.handoff.service.handoffs import Handoffs

            Handoffs(self._context).deliver_received()

    def send(self, *, leaving: bool = False) -> None:
        db, me = self._store.db, self._pairing.me
        adopts = self._parts.keep_members(self._pairing.members)
        state, lying = fingerprint_of_state(self._context), self._files.get(me, set())
        parts = self._parts.names(me)
        intact = {part for part in parts & lying if wire.part_name(self._transport.read(me, part)) == part}
        files: dict[str, bytes] = {}
        contents: dict[str, dict[str, str]] = {}
        erases = False
        if adopts or self._own_withdrawals or intact != parts or state != db.meta("devices state"):
            sent = self._parts.contents(me)
            # What we have once taken over stays ours, or two machines could each leave it to the other.
            elsewhere = self._parts.offered_by_others(me).difference(*sent.values())
            before = {item for items in sent.values() for item in items}
            lines = dict(wire.lines_of(outgoing_items(self._context, elsewhere)))
            lines |= wire.lines_of(withdrawals(before | self._own_withdrawals, lines))
            kept, new, erases = lay_out(lines, sent, intact)
            for items in new:
                data = wire.write_part((lines[item] for item in items), self._keys)
                files[wire.part_name(data)] = data
                contents[wire.part_name(data)] = {item: digest(lines[item]) for item in items}
            self.outcome.sent = sum(item.startswith(("statement", "verdict")) for item in lines.keys() - before)
            parts = {*kept, *files}
        stale = [name for name in lying - parts - {wire.HEAD} if self._is_ours(name)]
        manifest = self._manifest(parts, leaving)
        if manifest is not self.manifests.get(me):
            files[wire.HEAD] = wire.write_head(manifest, self._keys)
        if files or stale:
            self._transport.write(me, files, stale, erases=erases)
        with db.writing():
            for part, digests in contents.items():
                self._parts.add(me, part, digests)
            self._parts.keep_only(me, parts)
            db.set_meta("devices state", state)
            db.set_meta("devices sequence", manifest.sequence)
        self._pairing.members[me].sequence, self._pairing.members[me].heard = manifest.sequence, manifest.at

    def _manifest(self, parts: set[str], leaving: bool) -> wire.Manifest:
        """The one on the transport, if that still says it all."""
        me = self._pairing.members[self._pairing.me]
        self._keys.current()
        manifest = wire.Manifest(
            name=me.name,
            sequence=max(me.sequence + 1, microseconds(now())),
            at=now(),
            parts=tuple(sorted(parts)),
            keys=tuple(self._keys.group),
            members={member.public_key: member.name for member in self._pairing.members.values()},
            left=leaving,
        )
        old = self.manifests.get(self._pairing.me)
        fresh = old and old.sequence == me.sequence and abs(now() - old.at) < _HEARTBEAT
        fresh = fresh and self._heads[self._pairing.me].version == wire.VERSION
        return (
            old
            if old and fresh and old == manifest.model_copy(update={"sequence": old.sequence, "at": old.at})
            else manifest
        )

    def _is_ours(self, name: str) -> bool:
        """An old part, or the transport's copy of one of our files, which may hold forgotten words."""
        return bool(wire.PART_NAME.fullmatch(name)) or self._transport.read(self._pairing.me, name).startswith(
            wire.MAGIC
        )

    def _read_heads(self) -> dict[str, wire.Head]:
        heads = {}
        for member, names in sorted(self._files.items()):
            for name in sorted(names):
                if not member or not (name == wire.HEAD or wire.PART_NAME.fullmatch(name)):
                    kind = "a conflicted copy" if "conflict" in name.lower() else "a foreign file"
                    self._note(f"{member}/{name} is {kind}. It is ignored, and can be deleted.".lstrip("/"))
            if member and names and member not in self._keys.removed:
                try:
                    heads[member] = wire.read_head(member, self._transport.read(member, wire.HEAD))
                except wire.BadFileError as error:
                    self._fault(member, wire.HEAD, error.fault)
        return heads

    def _explain_strangers(self) -> None:
        for member in self._heads.keys() - self.manifests.keys() - self._keys.removed:
            try:
                self._heads[member].manifest(self._keys.group)
                fault: wire.Fault = "foreign"
            except wire.BadFileError as error:
                fault = error.fault
            if fault == "foreign" and member in self._pairing.members:
                raise HabitusError(
                    f"{self._pairing.members[member].name} has changed the key, and this machine was removed or not "
                    "given it. To come back, run `habitus devices leave`, then join with the new code."
                )
            self._fault(member, wire.HEAD, fault)
        for key, known in self._pairing.members.items():
            if known.heard and key != self._pairing.me and not self._files.get(key):
                self._note(f"The files of {known.name} are missing. Its next sync writes them again.")

    def _read_parts(self, member: str, manifest: wire.Manifest) -> None:
        read: dict[str, list[wire.Item]] = {}
        wanted = set(manifest.parts) - self._parts.names(member)
        for part in sorted(wanted):
            try:
                data = self._transport.read(member, part)
                read[part] = wire.read_part(part, data, self._heads[member].public_key, self._keys)
            except wire.BadFileError as error:
                self._fault(member, part, error.fault)
        with self._store.db.writing():
            news = take_in(self._store, [item for items in read.values() for item in items]) if read else 0
            gone = 0
            if member != self._pairing.me:
                for part, items in read.items():
                    self._parts.add(member, part, dict.fromkeys(item.name for item in items))
                # The old parts count until all that replaces them has been read.
                dropped = read.keys() == wanted and self._parts.keep_only(member, manifest.parts)
                if dropped:
                    # What nobody offers any more, and nobody has withdrawn, is now published from here.
                    self._store.db.count_change("statements")
                if dropped or read:
                    gone = take_back(self._store, self._parts.withdrawn(self._pairing.me))
            else:
                self._own_withdrawals.update(item.name for items in read.values() for item in items if item.withdrawn)
        self.outcome.received += news + gone

    def _fault(self, member: str, name: str, fault: wire.Fault) -> None:
        known = self._pairing.members.get(member)
        self._note(f"{member}/{name}{f', from {known.name},' if known else ''} {_FAULTS[fault]}")

    def _note(self, problem: str) -> None:
        self.outcome.problems.append(problem)
