"""The system keyring, with its failures put in a person's terms."""

from __future__ import annotations

import sys
from contextlib import suppress

from habitus.errors import HabitusError
from habitus.store.errors import KeyringLockedError

SERVICE = "habitus"
_ASK = "import keyring, sys; sys.stdout.write(keyring.get_password(*sys.argv[1:]) or '')"
_UNLOCK_SECONDS = 600
_apart = False


def ask_from_another_process() -> None:
    """For the daemon: a keyring's libraries would stay in its memory all day."""
    global _apart
    _apart = True


def ask_keyring(account: str) -> str | None:
    try:
        if _apart:
            import subprocess

            done = subprocess.run(
                [sys.executable, "-P", "-c", _ASK, SERVICE, account],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=_UNLOCK_SECONDS,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            return done.stdout.decode() or None
        import keyring

        return keyring.get_password(SERVICE, account)
    except Exception as error:  # Back ends raise their platform's own errors.
        raise KeyringLockedError(
            f"A key of habitus is in the keyring, which is locked or out of reach ({type(error).__name__}). "
            "Unlock it, or run habitus inside your desktop session."
        ) from error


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
