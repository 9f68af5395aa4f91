"""The keys that this machine holds, and the pairing code."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections.abc import Iterable

from nacl.signing import SigningKey
from pydantic import BaseModel

from habitus.errors import HabitusError
from habitus.model import Record

_KEY_BYTES, _CHECK_BYTES = 32, 3


class GroupKey(Record):
    secret: str
    removed: tuple[str, ...] = ()
    """The members that had been removed when it was made, none of which was given it."""

    @classmethod
    def new(cls, removed: Iterable[str] = ()) -> GroupKey:
        return cls(secret=os.urandom(_KEY_BYTES).hex(), removed=tuple(sorted(removed)))

    @classmethod
    def from_code(cls, code: str) -> GroupKey:
        letters = re.sub(r"[\s-]", "", code).upper().translate(str.maketrans("018", "OIB"))
        data = base64.b32decode(letters) if re.fullmatch("[A-Z2-7]{56}", letters) else b""
        if not data or data[_KEY_BYTES:] != _check(data[:_KEY_BYTES]):
            raise HabitusError("That pairing code is mistyped or cut short. `habitus devices code` prints it again.")
        return cls(secret=data[:_KEY_BYTES].hex())

    @property
    def code(self) -> str:
        data = bytes.fromhex(self.secret)
        return "-".join(re.findall(".{7}", base64.b32encode(data + _check(data)).decode()))


class Keys(BaseModel):
    seed: str
    group: list[GroupKey]

    @classmethod
    def holding(cls, key: GroupKey) -> Keys:
        return cls(seed=os.urandom(_KEY_BYTES).hex(), group=[key])

    @property
    def signing_key(self) -> SigningKey:
        return SigningKey(bytes.fromhex(self.seed))

    @property
    def public_key(self) -> str:
        return bytes(self.signing_key.verify_key).hex()

    @property
    def removed(self) -> set[str]:
        return {member for key in self.group for member in key.removed}

    def sound(self) -> list[str]:
        """The secrets that no removed member holds."""
        return [key.secret for key in self.group if set(key.removed) == self.removed]

    def current(self) -> GroupKey:
        """After two machines each removed another at once, no key is sound, and a new one is made."""
        if not self.sound():
            self.group.append(GroupKey.new(self.removed))
        return next(key for key in self.group if key.secret == max(self.sound()))

    def learn(self, keys: Iterable[GroupKey]) -> None:
        known = {key.secret: key for key in self.group}
        for key in keys:
            # A code gives the secret alone.
            if key.secret not in known or len(key.removed) > len(known[key.secret].removed):
                known[key.secret] = key
        self.group = list(known.values())


def member_id(public_key: str) -> str:
    return hashlib.blake2b(bytes.fromhex(public_key), digest_size=8).hexdigest()


def _check(secret: bytes) -> bytes:
    return hashlib.blake2b(secret, digest_size=_CHECK_BYTES, person=b"habitus-code").digest()
