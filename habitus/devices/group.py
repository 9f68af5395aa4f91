"""Starting, joining, syncing with and leaving a group of one person's machines."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from habitus.context import Context
from habitus.devices.exchange import Exchange, Outcome
from habitus.devices.git_remote import GitRemote, is_git_remote, is_url
from habitus.devices.keys import GroupKey, Keys, member_id
from habitus.devices.transport import Folder, Transport
from habitus.errors import HabitusError
from habitus.store.db.locks import locked
from habitus.store.keys import pairing as stored
from habitus.store.keys.pairing import Member, Pairing
from habitus.store.tables.device_parts import Parts
from habitus.text.strings import one_line


class Group:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._paths = context.paths
        self._secret: str | None = None

    def init(self, place: str, name: str | None = None) -> Outcome:
        pairing, keys = self._newcomer(place, name, GroupKey.new())
        if not is_git_remote(pairing.place):
            Path(pairing.place).mkdir(parents=True, exist_ok=True)
        if self._exchange(pairing, keys).has_members:
            raise HabitusError(f"{place} is in use already. Run `habitus devices join`, or choose another place.")
        self._save(pairing, keys)
        return self.sync()

    def join(self, place: str, code: str, name: str | None = None) -> Outcome:
        pairing, keys = self._newcomer(place, name, GroupKey.from_code(code))
        exchange = self._exchange(pairing, keys)
        if not exchange.has_members:
            raise HabitusError(f"{place} holds no habitus files. Run `habitus devices init` first, or let them arrive.")
        if not exchange.manifests:
            cause = (
                " ".join(exchange.outcome.problems[:1]) or "Run `habitus devices code` on a machine that has joined."
            )
            raise HabitusError(f"That code is wrong or outdated: it opens nothing in {place}. {cause}")
        self._save(pairing, keys)
        return self.sync()

    def code(self) -> str:
        with self._membership() as (_, keys):
            return keys.current().code

    def sync(self) -> Outcome:
        with self._membership() as (pairing, keys):
            return self._sync(pairing, keys)

    def remove(self, device: str) -> tuple[Member, Outcome]:
        """Shut out the machine with that name or start of an id. What it taught stays, and is published from here."""
        with self._membership() as (pairing, keys):
            self._sync(pairing, keys)
            named = [
                key for key, known in pairing.members.items() if device and device in (known.name, key[: len(device)])
            ]
            if len(named) != 1:
                raise HabitusError(f"{len(named)} devices go by {device!r}. `habitus devices list` shows their ids.")
            if named[0] == pairing.me:
                raise HabitusError("That is this machine. Run `habitus devices leave` instead.")
            removed = pairing.members.pop(named[0])
            keys.learn([GroupKey.new({*keys.removed, named[0]})])
            return removed, self._sync(pairing, keys)

    def leave(self) -> Outcome:
        """Stop syncing, after a last sync if that works. The memories stay here."""
        self._paired()
        try:
            with self._membership() as (pairing, keys):
                outcome = self._sync(pairing, keys, leaving=True)
        except HabitusError as error:
            outcome = Outcome(problems=[f"The other machines were not told. {error}"])
        with locked(self._paths, "devices"):
            stored.drop_pairing(self._paths)
            Parts(self._context.store.db).keep_members([])
        return outcome

    def _sync(self, pairing: Pairing, keys: Keys, *, leaving: bool = False) -> Outcome:
        transport = self._transport(pairing.place)
        exchange = Exchange(self._context, pairing, keys, transport)
        exchange.receive()
        # A key must be safe here before anything is written with it.
        keys.current()
        self._save(pairing, keys)
        exchange.send(leaving=leaving)
        for member in keys.removed - {pairing.me}:
            transport.delete(member)
        return exchange.outcome

    def _newcomer(self, place: str, name: str | None, key: GroupKey) -> tuple[Pairing, Keys]:
        if earlier := stored.load_pairing(self._paths):
            raise HabitusError(
                f"This machine syncs through {earlier.place} already. Run `habitus devices leave` first."
            )
        if not place.strip():
            raise HabitusError("Give a folder or a git remote.")
        keys = Keys.holding(key)
        me = Member(name=one_line(name or socket.gethostname())[:60], public_key=keys.public_key)
        where = place if is_url(place) else os.path.abspath(os.path.expanduser(place))
        self._context.store.db.set_meta("devices state", "")
        return Pairing(place=where, me=member_id(me.public_key), members={member_id(me.public_key): me}), keys

    def _paired(self) -> Pairing:
        if (pairing := stored.load_pairing(self._paths)) is None:
            raise HabitusError("This machine syncs with no other. Run `habitus devices init PLACE`, or `join`.")
        return pairing

    @contextmanager
    def _membership(self) -> Iterator[tuple[Pairing, Keys]]:
        with locked(self._paths, "devices"):
            pairing = self._paired()
            self._secret = stored.load_secret(self._paths, pairing)
            keys = Keys.model_validate_json(self._secret)
            yield pairing, keys
            self._save(pairing, keys)

    def _save(self, pairing: Pairing, keys: Keys) -> None:
        if (secret := keys.model_dump_json()) != self._secret:
            stored.save_secret(self._paths, pairing, secret)
            self._secret = secret
        stored.save_pairing(self._paths, pairing)

    def _exchange(self, pairing: Pairing, keys: Keys) -> Exchange:
        return Exchange(self._context, pairing, keys, self._transport(pairing.place))

    def _transport(self, place: str) -> Transport:
        if is_git_remote(place):
            return GitRemote(place, stored.pairing_folder(self._paths) / "git")
        return Folder(Path(place))
