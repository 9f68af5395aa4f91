"""Which of the heads on the transport belong to the person's machines, and what they say of keys and members."""

from __future__ import annotations

from collections.abc import Mapping

from habitus.devices.keys import Keys, member_id
from habitus.devices.wire import BadFileError, Head, Manifest
from habitus.store.keys.pairing import Member, Pairing


def admit_heads(heads: Mapping[str, Head], pairing: Pairing, keys: Keys) -> dict[str, Manifest]:
    """The manifests to trust. `pairing` and `keys` learn from them, and one head may be what lets another in."""
    manifests: dict[str, Manifest] = {}
    while True:
        waiting = [member for member in heads if member not in manifests and member not in keys.removed]
        # Known members speak first, so that a removal is heard before any stranger is.
        for member in sorted(waiting, key=lambda member: (member not in pairing.members, member)):
            if manifest := _admit(member, heads[member], pairing, keys):
                manifests[member] = manifest
                break
        else:
            return {member: manifest for member, manifest in manifests.items() if member in pairing.members}


def _admit(member: str, head: Head, pairing: Pairing, keys: Keys) -> Manifest | None:
    granted, sound = head.grant(keys), set(keys.sound())
    try:
        manifest, secret = head.manifest([*keys.group, *granted])
    except BadFileError:
        return None
    # A newcomer must show a key that no removed machine has.
    if member not in pairing.members and sound.isdisjoint([secret, *(key.secret for key in granted)]):
        return None
    removed = keys.removed
    keys.learn(manifest.keys)
    named = {member_id(public): Member(name=name, public_key=public) for public, name in manifest.members.items()}
    if keys.removed != removed:
        # Whoever came in with the old key, unknown to the machine that changed it, may be the removed one.
        pairing.members = {key: known for key, known in pairing.members.items() if key in named or key == pairing.me}
    if secret in keys.sound():
        pairing.members = named | pairing.members
    pairing.members.setdefault(member, Member(name=manifest.name, public_key=head.public_key))
    for gone in keys.removed - {pairing.me}:
        pairing.members.pop(gone, None)
    return manifest
