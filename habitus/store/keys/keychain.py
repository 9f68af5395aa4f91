"""The system keyring, with its failures put in a person's terms."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from habitus.errors import HabitusError
from habitus.store.db.errors import KeyringLockedError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "habitus"
_OWN_BACKENDS = "keyring.backends."
_ASK = "import keyring, sys; sys.stdout.write(keyring.get_password(*sys.argv[1:]) or '')"
_UNLOCK_SECONDS = 600
_apart = False


def ask_from_another_process() -> None:
    """For the daemon: a keyring's libraries would stay in its memory all day."""
    global _apart
    _apart = True


def ask_keyring(account: str, backend: str | None = None) -> str | None:
    """`backend`, from `backend_holding`, is asked first: finding the best one takes longer than a quick command."""
    try:
        if _apart:
            import subprocess

            from habitus.system.processes import NO_WINDOW

            done = subprocess.run(
                [sys.executable, "-P", "-c", _ASK, SERVICE, account],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=_UNLOCK_SECONDS,
                creationflags=NO_WINDOW,
            )
            return done.stdout.decode() or None
        import keyring

        known = _backend_named(backend) if backend else None
        return (known and known.get_password(SERVICE, account)) or keyring.get_password(SERVICE, account)
    except Exception as error:  # Back ends raise their platform's own errors.
        raise KeyringLockedError(
            f"A key of habitus is in the keyring, which is locked or out of reach ({type(error).__name__}). "
            "Unlock it, or run habitus inside your desktop session."
        ) from error


def backend_holding(account: str) -> str | None:
    """The name of the back end that has the account, if it is one of the library's own."""
    import keyring

    chosen = keyring.get_keyring()
    for backend in getattr(chosen, "backends", [chosen]):
        if backend.get_password(SERVICE, account):
            name = f"{type(backend).__module__}.{type(backend).__name__}"
            return name if name.startswith(_OWN_BACKENDS) else None
    return None


def _backend_named(name: str) -> KeyringBackend | None:
    """None if it does not work here. The person's own choice of a back end comes first."""
    from keyring.core import load_config, load_env, load_keyring

    if name.startswith(_OWN_BACKENDS):
        with suppress(Exception):
            return load_env() or load_config() or load_keyring(name)
    return None


def keyring_keeps(account: str, secret: str) -> bool:
    """False where there is no keyring."""
    import keyring.errors

    try:
        keyring.set_password(SERVICE, account, secret)
        return keyring.get_password(SERVICE, account) == secret
    except keyring.errors.KeyringLocked as error:
        raise KeyringLockedError("The keyring is locked, so a key cannot be saved. Unlock it.") from error
    except (keyring.errors.NoKeyringError, keyring.errors.InitError):
        return False
    except Exception as error:
        raise HabitusError(
            f"The keyring refused a key ({type(error).__name__}). To keep the key in a file instead, "
            "set PYTHON_KEYRING_BACKEND=keyring.backends.fail.Keyring."
        ) from error


def drop_from_keyring(account: str) -> None:
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(SERVICE, account)
