"""A shell line to the commands that it runs. What is only quoted, commented or fed to a program runs nothing.

The guard runs this before every tool call, so it imports neither `re`, `typing` nor `dataclasses`.
"""

from __future__ import annotations

from habitus.shell.splitting import split

_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "fi", "done"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"})
_DEEPEST = 4

_WRAPPERS: dict[str, tuple[str, int]] = {
    **dict.fromkeys(("time", "nohup", "exec", "command", "builtin", "caffeinate", "cross-env", "stdbuf"), ("", 0)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "pnpm dlx", "pnpm exec", "npm exec", "yarn dlx"), ("-p --package", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "bundle exec"), ("", 0)),
    **dict.fromkeys(("mise exec", "mise x", "asdf exec", "rbenv exec", "pyenv exec", "corepack", "rtk"), ("", 0)),
    "direnv exec": ("", 1),
    **dict.fromkeys(("uv run", "uvx"), ("--with --python -p --project --extra --group --from --directory", 0)),
    **dict.fromkeys(("sudo", "doas"), ("-u -g -h -p", 0)),
    **dict.fromkeys(
        ("docker exec", "docker compose exec", "docker compose run", "docker-compose exec", "docker-compose run"),
        ("-e -u -w --env --user --workdir", 1),
    ),
    "env": ("-u -C", 0),
    "nice": ("-n", 0),
    "watch": ("-n", 0),
    "dotenv": ("-e -f", 0),
    "conda run": ("-n -p", 0),
    "heroku run": ("-a --app", 0),
    "xargs": ("-I -n -P -d -L", 0),
    "timeout": ("-s -k", 1),
}
"""For each program that runs another: its options that take a value, and how many operands come first."""
_HANDING_ON = _KEYWORDS | _SHELLS | {"export", "eval", "ssh", "kubectl", "oc"} | {head.split()[0] for head in _WRAPPERS}
_LOOKUPS = (["command", "-v"], ["command", "-V"])
_SSH_OPTIONS = "-i -p -o -l -F -J -L -R -D"


class Command:
    """One program's run. Equal commands hash alike, so none is changed once `commands` has returned it."""

    def __init__(self, words: tuple[str, ...], source: str) -> None:
        self.words = words
        """Without wrappers such as `sudo` and `npx`."""
        self.source = source
        """As it was written."""
        self.wrappers: tuple[str, ...] = ()
        """Those that were taken off its front, such as `sudo` and `uv run`."""
        self.setting: tuple[str, ...] = ()
        """The variables, host or container that it was given."""
        self.writes: tuple[str, ...] = ()
        self.reads: tuple[str, ...] = ()
        self.stdin = ""
        self.joined_by = ""
        """The operator before it."""
        self.subshells: tuple[int, ...] = ()
        """A number for each subshell around it. A `cd` in one does not outlast it."""
        self.remote = False

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    def with_words(self, words: tuple[str, ...]) -> Command:
        changed = Command(words, self.source)
        vars(changed).update(vars(self), words=words)
        return changed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Command) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.words)


def commands(line: str, depth: int = 0) -> list[Command]:
    found: list[Command] = []
    piped = ""
    for simple in split(line) if depth < _DEEPEST else ():
        for inner in (each for text in simple.inner for each in commands(text, depth + 1)):
            inner.subshells = (*simple.subshells, -simple.end, *inner.subshells)
            inner.joined_by = inner.joined_by or simple.joined_by
            # `$(cat <<EOF` only spells out a text, such as a commit message.
            if not (inner.words == ("cat",) and inner.stdin):
                found.append(inner)
        command = Command(tuple(simple.words), line[simple.start : simple.end].strip())
        command.writes, command.reads = tuple(simple.writes), tuple(simple.reads)
        command.joined_by, command.subshells = simple.joined_by, simple.subshells
        command.stdin = simple.stdin or (piped if simple.joined_by == "|" else "")
        piped = " ".join(simple.words[1:]) if simple.words[:1] in (["echo"], ["printf"]) else simple.stdin
        found += _unwrapped(command, depth) if _may_wrap(command) else [command]
    return found


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd")) else name


def _may_wrap(command: Command) -> bool:
    return command.program in _HANDING_ON or "-m" in command.words[:2] or "=" in "".join(command.words[:1])


def _unwrapped(command: Command, depth: int) -> list[Command]:
    words, setting, wrappers = list(command.words), [], []
    while words:
        name = program_name(words[0])
        heads = (" ".join([name, *words[1:length]]) for length in (3, 2, 1))
        if words[0] in _KEYWORDS or (name == "export" and len(words) > 1):
            del words[0]
        elif "=" in words[0] and words[0].partition("=")[0].isidentifier():
            setting.append(words.pop(0))
        elif words[1:2] == ["-m"] and name.rstrip("0123456789.") in ("python", "py"):
            wrappers.append(name)
            del words[:2]
        elif name in ("kubectl", "oc") and "exec" in words and "--" in words:
            setting += words[1 : words.index("--")]
            wrappers.append(name)
            words, command.remote = words[words.index("--") + 1 :], True
        elif words[:2] not in _LOOKUPS and (head := next((h for h in heads if h in _WRAPPERS), None)):
            start = _after_options(words, len(head.split()), _WRAPPERS[head][0]) + _WRAPPERS[head][1]
            setting += words[len(head.split()) : start]
            wrappers.append(head)
            del words[:start]
        else:
            break
    command.words, command.setting, command.wrappers = tuple(words), tuple(setting), tuple(wrappers)
    script, host = _script_of(command)
    if script is None:
        return [command]
    found = commands(script, depth + 1)
    for number, inner in enumerate(found):
        inner.source = command.source if host else inner.source
        inner.setting = (*setting, *host, *inner.setting)
        inner.wrappers = (*wrappers, command.program, *inner.wrappers)
        inner.joined_by = inner.joined_by if number else command.joined_by
        inner.subshells = (*command.subshells, hash(command.source), *inner.subshells)
        inner.remote = command.remote or inner.remote or bool(host)
    return found


def _script_of(command: Command) -> tuple[str | None, tuple[str, ...]]:
    """The shell text that it hands on, and the host that runs it."""
    words = list(command.words)
    if command.program == "eval":
        return " ".join(words[1:]), ()
    if command.program == "ssh" and (host := _after_options(words, 1, _SSH_OPTIONS)) < len(words):
        rest = words[host + 1 :]
        script = rest[0] if len(rest) == 1 else " ".join(f'"{word}"' if " " in word else word for word in rest)
        return command.stdin if command.stdin and program_name(script.partition(" ")[0]) in {
            "",
            *_SHELLS,
        } else script, (words[host],)
    if command.program in _SHELLS:
        for number, word in enumerate(words[1:], 2):
            if word.lower() in ("-command", "/c") or (
                word[:1] + word[-1:] == "-c" and word[1:].isalpha() and len(word) < 6
            ):
                return " ".join(words[number:]), ()
        if command.stdin and _after_options(words, 1, "") == len(words):
            return command.stdin, ()
    return None, ()


def _after_options(words: list[str], start: int, valued: str) -> int:
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in valued.split() else 1
    return start
