"""The models that can be asked: an AI tool's own program, Ollama, or an OpenAI-style address."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil

from habitus.config import Polish
from habitus.errors import HabitusError
from habitus.places import Places
from habitus.polish.replies import LONGEST_REPLY
from habitus.polish.requests import MOST_TOKENS
from habitus.store.keys.keychain import ask_keyring, keyring_keeps
from habitus.system.files import decode
from habitus.system.processes import NO_WINDOW
from habitus.targets.base import Target
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.registry import targets
from habitus.text.redact import redact
from habitus.text.strings import POLISH_FOLDER, one_line

OLLAMA, ADDRESS, NOBODY = "ollama", "address", "none"
KEY_VARIABLE = "HABITUS_POLISH_KEY"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Model(NamedTuple):
    name: str
    """As a line's `worded_by` gives it."""
    recipient: str
    """Who gets the request, for the person to read."""
    vendor: str | None
    """None if it runs on this machine."""
    ask: Callable[[str], str]


def installed_tools(places: Places) -> list[str]:
    """Those whose program is here and can be asked one question."""
    return [name for name, tool in targets().items() if tool.one_prompt(places) and shutil.which(tool.program[0])]


def vendor_of(tool: str) -> str:
    return (targets()[tool].vendor if tool in targets() else None) or tool


def model_named(name: str, settings: Polish, places: Places, path: str | None = None) -> Model:
    """`path` replaces the PATH, for a login service, which has few of the person's folders on its own."""
    if name == OLLAMA:
        host = os.environ.get("OLLAMA_HOST") or "localhost:11434"
        parts = urlsplit(host if "://" in host else f"http://{host}")
        address = f"{parts.scheme}://{parts.netloc}{':11434' * (parts.port is None and parts.scheme == 'http')}"
        remote = parts.hostname not in (*_LOOPBACK, "0.0.0.0") or settings.model.endswith("cloud")
        recipient = f"Ollama at {address}" + " and its cloud" * settings.model.endswith("cloud")
        return Model(OLLAMA, recipient, OLLAMA if remote else None, partial(_ask_ollama, address, settings))
    if name == ADDRESS:
        parts = urlsplit(settings.address)
        if parts.scheme not in ("http", "https") or not parts.hostname or not settings.model:
            raise HabitusError("Set polish.address to an http(s) address, such as one ending in /v1, and polish.model.")
        vendor = None if parts.hostname in _LOOPBACK else parts.hostname
        return Model(settings.model, f"{settings.model} at {parts.hostname}", vendor, partial(_ask_address, settings))
    target = targets().get(name)
    if target is None or (how := target.one_prompt(places)) is None:
        known = [*(each for each, other in targets().items() if other.one_prompt(places)), OLLAMA, ADDRESS]
        raise HabitusError(f"{name!r} cannot be asked. Choose one of {', '.join(known)}, or use --print.")
    if (program := shutil.which(target.program[0], path=path)) is None:
        raise HabitusError(f"{target.title} is not installed: `{target.program[0]}` is not on the PATH.")
    recipient = f"{target.title}, which sends it to {target.vendor or 'the provider that it is set to use'}"
    how = replace(how, env={**how.env, "PATH": path}) if path else how
    return Model(name, recipient, vendor_of(name), partial(_ask_program, target, program, how, settings))


def save_key(settings: Polish, key: str) -> None:
    if not urlsplit(settings.address).hostname:
        raise HabitusError("A key belongs to one address. Set polish.address first.")
    if not keyring_keeps(_account(settings), key):
        raise HabitusError(f"There is no keyring here. Give the key in {KEY_VARIABLE} instead.")


def _account(settings: Polish) -> str:
    """By host, so that changing the address does not send one provider's key to another."""
    return f"polish {urlsplit(settings.address).netloc}"


def _ask_program(target: Target, program: str, how: OnePrompt, settings: Polish, prompt: str) -> str:
    # Some programs attach the file that an `@path` names. The prompt is JSON, so the sign can be spelled out.
    prompt = prompt.replace("@", "\\u0040")
    with tempfile.TemporaryDirectory(prefix=POLISH_FOLDER, ignore_cleanup_errors=True) as folder:
        for name, content in how.files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(content, "utf-8")
        env = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
        env |= {**how.env, "PWD": folder, "HABITUS_POLISHING": "1"}
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([program, *how.arguments], cwd=folder, env=env, creationflags=NO_WINDOW, **pipes) as run:
            try:
                printed, complaint = run.communicate(prompt.encode(), settings.timeout_seconds)
            except BaseException as error:
                _end_with_children(run.pid)
                raise (
                    _too_slow(target.title, settings) if isinstance(error, subprocess.TimeoutExpired) else error
                ) from None
    output = decode(printed, "replace")
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        if run.returncode == 0 and (answer := how.answer(output)).strip():
            return answer
    said = decode(complaint, "replace").strip() or output.strip()
    raise HabitusError(
        f"{target.title} gave no answer (status {run.returncode}: {_excerpt(said) or 'no output'}). "
        f"Run `{target.program[0]}` to see that it is signed in."
    )


def _end_with_children(pid: int) -> None:
    with suppress(psutil.Error):
        for process in (*psutil.Process(pid).children(recursive=True), psutil.Process(pid)):
            with suppress(psutil.Error):
                process.kill()


def _ask_ollama(address: str, settings: Polish, prompt: str) -> str:
    model = settings.model
    if not model:
        pulled = _call("Ollama", f"{address}/api/tags", None, settings, "models")
        local = [each for each in pulled if "embed" not in each["name"] and not each["name"].endswith("cloud")]
        if not local:
            raise HabitusError("Ollama has no model. Pull one, or set polish.model.")
        model = max(local, key=lambda each: each.get("size", 0))["name"]
    # Its default window is smaller than a request, and it would cut the instructions off in silence.
    options = {"temperature": 0, "num_ctx": MOST_TOKENS + 4_000}
    body = {"model": model, "messages": _asking(prompt), "stream": False, "format": "json", "options": options}
    return str(_call("Ollama", f"{address}/api/chat", body, settings, "message", "content"))


def _ask_address(settings: Polish, prompt: str) -> str:
    parts, key = urlsplit(settings.address), os.environ.get(KEY_VARIABLE)
    with suppress(HabitusError):
        key = key or ask_keyring(_account(settings))
    if key and parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise HabitusError("polish.address is not https, so its key would travel in clear. Nothing was sent.")
    url = settings.address.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    body = {"model": settings.model, "messages": _asking(prompt)}
    return str(_call(str(parts.hostname), url, body, settings, "choices", 0, "message", "content", key=key))


def _asking(prompt: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": prompt}]


def _call(who: str, url: str, body: object, settings: Polish, *path: str | int, key: str | None = None) -> Any:
    """Returns what lies at `path` in the JSON answer."""
    request = urllib.request.Request(
        url, json.dumps(body).encode() if body else None, {"Content-Type": "application/json"}
    )
    if key:
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    # A proxy that is meant for the internet must not get what is meant for this machine.
    proxies = [urllib.request.ProxyHandler({})] if urlsplit(url).hostname in _LOOPBACK else []
    try:
        with urllib.request.build_opener(*proxies).open(request, timeout=settings.timeout_seconds) as response:
            found = json.loads(response.read(4 * LONGEST_REPLY))
        for step in path:
            found = found[step]
    except urllib.error.HTTPError as error:
        cure = "Save its key with `habitus polish --set-key`." if error.code in (401, 403) else "Check polish.model."
        raise HabitusError(
            f"{who} answered {error.code} ({_excerpt(decode(error.read(2000), 'replace'))}). {cure}"
        ) from None
    except TimeoutError:
        raise _too_slow(who, settings) from None
    except (OSError, HTTPException) as error:
        raise HabitusError(f"{who} cannot be reached ({getattr(error, 'reason', error)}). Is it running?") from None
    except (ValueError, LookupError, TypeError):
        raise HabitusError(f"{who} gave an answer of an unknown shape. Check its address.") from None
    return found


def _too_slow(who: str, settings: Polish) -> HabitusError:
    return HabitusError(f"{who} gave no answer in {settings.timeout_seconds:g} s. Raise polish.timeout_seconds.")


def _excerpt(text: str) -> str:
    return one_line(redact(text[-2000:])[0])[-200:]
