"""What can be wrong with a store."""

from habitus.errors import HabitusError


class KeyringLockedError(HabitusError):
    """The key may well be there, so a service waits and asks again."""


class KeyLostError(HabitusError):
    """The store exists, and its key does not."""


class DamagedStoreError(HabitusError):
    """The right key does not open it, or SQLite found it corrupt."""
