"""A shell line to the commands that it runs. What is only quoted, commented or fed to a program runs nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

_TOKEN = re.compile(
    r"""(?P<space>(?:[^\S\n]|\\\n)++) | (?P<comment>\#[^\n]*+)
    | (?P<redirect>\d?(?:<<<|<<-?|>&|<&|>>|>\|?|<)|&>>?) | (?P<operator>&&|\|\||\|&?|[;&\n()])
    | (?P<word>(?:'[^']*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*+`?|\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)?
        |\\.?|[^\s;&|<>()'"`\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?|\\([^\w.])""", re.DOTALL)
_SUBSTITUTION = re.compile(r"""'[^']*+'|\\.|\$\(((?:[^()]|\([^()]*+\))*+)\)|`([^`]*+)`""", re.DOTALL)
_MESSAGE = re.compile(r"""\$\(cat <<-? ?['"]?(\w++)""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")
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
_SSH_OPTIONS = "-i -p -o -l -F -J -L -R -D"


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    """Without wrappers such as `sudo` and `npx`."""
    source: str
    """As it was written."""
    setting: tuple[str, ...] = ()
    """The variables, host or container that it was given."""
    writes: tuple[str, ...] = ()
    stdin: str = ""
    joined_by: str = ""
    """The operator before it."""
    remote: bool = False

    @property
    def program(self) -> str:
        return _name(self.words[0]) if self.words else ""


@dataclass
class _Simple:
    start: int
    joined_by: str
    end: int = 0
    words: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    inner: list[str] = field(default_factory=list)
    stdin: str = ""


def commands(line: str, depth: int = 0) -> list[Command]:
    found: list[Command] = []
    piped = ""
    for simple in _split(line) if depth < _DEEPEST else ():
        for inner in simple.inner:
            found += commands(inner, depth + 1)
        stdin = simple.stdin or (piped if simple.joined_by == "|" else "")
        piped = " ".join(simple.words[1:]) if simple.words[:1] in (["echo"], ["printf"]) else simple.stdin
        source = line[simple.start : simple.end].strip()
        command = Command(tuple(simple.words), source, (), tuple(simple.writes), stdin, simple.joined_by)
        found += _unwrapped(command, depth) if _may_wrap(command) else [command]
    return found


def _may_wrap(command: Command) -> bool:
    return command.program in _HANDING_ON or "-m" in command.words[:2] or "=" in "".join(command.words[:1])


def _split(line: str) -> list[_Simple]:
    found = [_Simple(0, "")]
    heredocs: list[tuple[_Simple, str]] = []
    redirect, position = "", 0
    while token := _TOKEN.match(line, position):
        position, current = token.end(), found[-1]
        if token.lastgroup == "redirect":
            redirect = token[0].lstrip("0123456789")
        elif token.lastgroup == "word":
            word = _unquoted(token[0])
            if "$(cat <<" in token[0]:
                # A commit message, whose text may hold any quote or bracket.
                position = _after_message(line, token.start(), position)
            elif "$(" in token[0] or "`" in token[0]:
                current.inner += filter(None, map("".join, _SUBSTITUTION.findall(token[0])))
            if redirect in ("<<", "<<-"):
                heredocs.append((current, word.lstrip("\\")))
            elif redirect == "<<<":
                current.stdin = word
            elif not redirect:
                current.words.append(word)
            elif redirect in (">", ">>", ">|", "&>", "&>>") and not word.startswith("/dev/"):
                current.writes.append(word)
            current.end = current.end if redirect == ">&" else position
            redirect = ""
        elif token.lastgroup == "operator":
            while token[0] == "\n" and heredocs:
                owner, mark = heredocs.pop(0)
                closing = re.compile(rf"^[ \t]*+{re.escape(mark)}[ \t\r]*+$", re.MULTILINE).search(line, position)
                owner.stdin = line[position : closing.start() if closing else len(line)]
                position = closing.end() if closing else len(line)
            idle = not current.words and token[0] in "\n("
            found.append(_Simple(position, current.joined_by if idle else token[0]))
            redirect = ""
    return [simple for simple in found if simple.words or simple.writes]


def _after_message(line: str, start: int, end: int) -> int:
    opening = _MESSAGE.search(line, start, end)
    closing = opening and re.compile(rf'^[ \t]*+{opening[1]}\s*+\)"?', re.MULTILINE).search(line, start)
    return closing.end() if closing else end


def _unquoted(word: str) -> str:
    if not ("'" in word or '"' in word or "\\" in word):
        return word
    return _QUOTED.sub(lambda part: part[1] or part[3] or (part[2] or "").replace('\\"', '"'), word)


@lru_cache(maxsize=256)
def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _unwrapped(command: Command, depth: int) -> Iterator[Command]:
    words, setting = list(command.words), list(command.setting)
    while words:
        name = _name(words[0])
        heads = (" ".join([name, *words[1:length]]) for length in (3, 2, 1))
        if words[0] in _KEYWORDS or (name == "export" and len(words) > 1):
            del words[0]
        elif _ASSIGNMENT.match(words[0]):
            setting.append(words.pop(0))
        elif words[1:2] == ["-m"] and re.fullmatch(r"python[\d.]*|py", name):
            del words[:2]
        elif name in ("kubectl", "oc") and "exec" in words and "--" in words:
            setting += words[1 : words.index("--")]
            words, command = words[words.index("--") + 1 :], replace(command, remote=True)
        elif words[:2] != ["command", "-v"] and (head := next((h for h in heads if h in _WRAPPERS), None)):
            start = _after_options(words, len(head.split()), _WRAPPERS[head][0]) + _WRAPPERS[head][1]
            setting += words[len(head.split()) : start]
            del words[:start]
        else:
            break
    command = replace(command, words=tuple(words), setting=tuple(setting))
    script, host = _script_of(command)
    if script is None:
        yield command
        return
    for number, inner in enumerate(commands(script, depth + 1)):
        yield replace(
            inner,
            source=command.source if host else inner.source,
            setting=(*setting, *host, *inner.setting),
            joined_by=inner.joined_by if number else command.joined_by,
            remote=command.remote or inner.remote or bool(host),
        )


def _script_of(command: Command) -> tuple[str | None, tuple[str, ...]]:
    """The shell text that it hands on, and the host that runs it."""
    words = list(command.words)
    if command.program == "eval":
        return " ".join(words[1:]), ()
    if command.program == "ssh" and (host := _after_options(words, 1, _SSH_OPTIONS)) < len(words):
        rest = words[host + 1 :]
        script = rest[0] if len(rest) == 1 else " ".join(f'"{word}"' if " " in word else word for word in rest)
        return command.stdin if command.stdin and _name(script.partition(" ")[0]) in {"", *_SHELLS} else script, (
            words[host],
        )
    if command.program in _SHELLS:
        for number, word in enumerate(words[1:], 2):
            if re.fullmatch(r"-[a-z]{0,3}c|-command|/c", word.lower()):
                return " ".join(words[number:]), ()
        if command.stdin and _after_options(words, 1, "") == len(words):
            return command.stdin, ()
    return None, ()


def _after_options(words: list[str], start: int, valued: str) -> int:
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in valued.split() else 1
    return start
