"""What a command does: a consequential operation, a check, an edit, or nothing worth a line."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from habitus.shell.parsing import Command, commands

_GIT_OPTIONS = re.compile(r"^git (?:(?:(?:-c|--git-dir|--work-tree) \S+|--[a-z-]+(?:=\S+)?) )++")
_RECURSIVE = re.compile(r"-[dfiv]*+r[dfirv]*+|-recurse|--recursive|/s", re.IGNORECASE)
_TEMPORARY = re.compile(r"""\b(\w{1,40})=["']?(?:\$\(mktemp|`mktemp|/tmp/|/private/tmp/)""")
_SQL_TEXT = re.compile(r"'[^']*+'|--[^\n]*+")
_SQL = (
    ("drop", "destructive", r"\b(?:drop\s+(?:table|database|schema|column)|truncate\s+\w)|\.drop(?:database)?\("),
    ("delete", "local", r"\bdelete\s+from\s+\S+\s+where\b"),
    ("delete", "destructive", r"\bdelete\s+from\b|\.deletemany\("),
    ("run", "shared", r"\b(?:update\s+\S+\s+set|insert\s+into|alter\s+table|create\s+(?:table|index))\b|\.updatemany"),
)
_BY_PLACE = {"shared": ("", "live"), "local": ("guarded", "destructive")}
_NAMED_PRODUCTION = re.compile(r"(?:\S*=|--)?prod(?:uction)?", re.IGNORECASE)
_MAIN_BRANCHES = frozenset({"main", "master", "trunk", "production", "prod", "heroku"})
_NOISE = re.compile(r"-[qvsx]+|--(?:quiet|verbose|silent|no-header|color\S*|tb=\S+|run)|--|\.|\./\.\.\.|run|tests?/?")
SHARED = frozenset({"production", "staging"})


@dataclass(frozen=True)
class Operation:
    kind: str
    """A kind from `commands.toml`, such as `push` or `delete`; or `check`, `read`, `fetch` or `other`."""
    source: str
    risk: str = ""
    """`destructive`, `live`, `guarded` (routine only if it was asked for), or nothing."""
    environments: frozenset[str] = frozenset()
    targets: tuple[str, ...] = ()
    """The files, branches or tables that it names."""
    check: str = ""
    """`test`, `types`, `lint`, `build` or `health`."""
    words: tuple[str, ...] = ()
    """The command without wrappers, or options that change only how it reports."""
    conditional: bool = False
    """It follows a check and `&&`, so it did not run if that failed."""


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("commands.toml").read_text(encoding="utf-8"))


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\n\s*", "", source).replace("{o}", r"(?:\S+ ){0,24}?"))


@cache
def _known() -> re.Pattern[str]:
    """Every listed operation and check in one pattern, each in a group that is named for it."""
    listed = [f"(?P<_{number}>{pattern})" for number, (_, _, pattern) in enumerate(_data()["operations"])]
    checks = [rf"(?P<{check}>{pattern})(?![\w-])" for check, pattern in _data()["checks"].items()]
    return _pattern("|".join([*listed, *checks]))


@cache
def _names(entry: str) -> frozenset[str]:
    return frozenset(_data()[entry].split())


def environments(text: str) -> frozenset[str]:
    """Which of `production`, `staging` and `local` the text names."""
    spaced, known = text.lower().replace("_", " "), _data()["environments"]
    return frozenset(name for name in known if _pattern(rf"(?<![a-z0-9])(?:{known[name]})(?![a-z0-9])").search(spaced))


@lru_cache(maxsize=512)
def operations(line: str) -> tuple[Operation, ...]:
    found: list[Operation] = []
    exported: tuple[str, ...] = ()
    checked = in_scratch = False
    for name in _TEMPORARY.findall(line):
        line = re.sub(rf"\$(?:{name}\b|\{{{name}\}})", f"/tmp/{name}", line)
    for command in commands(line.replace("\r\n", "\n")):
        exported += () if command.words else command.setting
        checked = checked and command.joined_by in ("&&", "|")
        if command.program == "cd":
            in_scratch = _is_regenerated(" ".join(command.words[1:]))
        own = _operations_of(command, exported, checked)
        if (
            in_scratch
            and command.program == "rm"
            and not any(word[:1] in "/~$" or ".." in word for word in command.words[1:])
        ):
            own = tuple(replace(operation, risk="") for operation in own)
        found += own
        checked = checked or any(operation.check for operation in own)
    return tuple(found)


@lru_cache(maxsize=512)
def _operations_of(command: Command, exported: tuple[str, ...], checked: bool) -> tuple[Operation, ...]:
    """Lines that differ are mostly made of the same commands."""
    found = []
    for kind, risk, targets in _effects(command):
        # A word with a space in it is a message or a program's text, which says nothing of where it runs.
        named = [word for word in (*exported, *command.setting, *command.words) if " " not in word]
        places = frozenset() if kind == "read" or kind in _data()["checks"] else environments(" ".join(named))
        if risk in _BY_PLACE:
            risk = _BY_PLACE[risk][bool(places & SHARED or (command.remote and "local" not in places))]
        words = (command.program, *(word for word in command.words[1:] if not _NOISE.fullmatch(word)))
        check, kind = (kind, "check") if kind in _data()["checks"] else ("", kind)
        source = command.source
        if command.stdin and kind not in ("edit", "other"):
            source += f" < {command.stdin[:200]}"
        found.append(Operation(kind, source, risk, places, targets, check, words, checked))
    return tuple(found)


_Effect = tuple[str, str, tuple[str, ...]]


def _effects(command: Command) -> Iterator[_Effect]:
    if written := [path for path in command.writes if not _is_regenerated(path) and not path.endswith(".log")]:
        yield "edit", "", tuple(written)
    program = command.program
    operands = tuple(word for word in command.words[1:] if not word.startswith("-"))
    if program in _names("reads") or (program == "sed" and "-n" in command.words):
        yield "read", "", tuple(word for word in operands[program == "sed" :] if not word.isdigit())
    elif program and program not in _names("only_looks"):
        # Case is all that tells `git branch -D` from the safe `-d`.
        plain = ["_" if " " in word or "\n" in word else "-d!" if word == "-D" else word for word in command.words[1:]]
        line = _GIT_OPTIONS.sub("git ", " ".join([program, *plain]).lower())[:600]
        if _pattern(_data()["rehearsal"]).search(" ".join([line, *command.setting]).lower()):
            yield "other", "", ()
        elif effect := _removal(command, operands) or _statement(command) or _listed(command, line, operands):
            yield effect


def is_precious(path: str) -> bool:
    return bool(_pattern(_data()["precious"]).search(path.lower().removeprefix("./")))


def _is_regenerated(path: str) -> bool:
    return ".." not in path and bool(_pattern(_data()["regenerated"]).search(path.lower().replace("\\", "/")))


def _removal(command: Command, operands: tuple[str, ...]) -> _Effect | None:
    words = command.words
    if command.program == "find" and ("-delete" in words or ("-exec" in words and "rm" in words)):
        names = [name for option, name in pairwise(words) if option in ("-name", "-iname")]
        harmless = (names and all(map(_is_regenerated, names))) or all(map(_is_regenerated, operands[:1] or ["."]))
        return "delete", "" if harmless else "destructive", (*operands[:1], *names)
    if command.program not in ("rm", "del", "rd", "remove-item", "rimraf", "unlink"):
        return None
    deep = command.program == "rimraf" or any(map(_RECURSIVE.fullmatch, words))
    lasting = [path for path in operands if not _is_regenerated(path)]
    # One named file is precious for what it is, and a folder or a pattern also for where it is.
    precious = any(is_precious(path if deep or "*" in path else path.rpartition("/")[2]) for path in lasting)
    grave = not operands or precious or (lasting and (deep or command.remote))
    return "delete", "destructive" if grave else "", tuple(lasting) or operands


def _statement(command: Command) -> _Effect | None:
    if command.program not in _names("databases"):
        return None
    for given in (*command.words[1:], command.stdin):
        text = _SQL_TEXT.sub("", given.removeprefix("--command=").removeprefix("--execute=")).lower()
        for kind, risk, pattern in _SQL:
            if not text.lstrip().startswith("explain") and (found := _pattern(pattern).search(text)):
                names = re.findall(r"[\w.]+", text[found.start() : found.end() + 80].partition(";")[0])
                return kind, risk, tuple(name for name in names[1:6] if name not in ("if", "exists", "from", "where"))
    return ("migrate", "shared", ()) if re.search(r"(?:-f|<) ?\S+\.sql", command.source) else None


def _listed(command: Command, line: str, operands: tuple[str, ...]) -> _Effect | None:
    data = _data()
    if found := _known().match(line):
        name = found.lastgroup or ""
        if name in data["checks"]:
            return name, "", ()
        kind, risk, _ = data["operations"][int(name[1:])]
        return _refined(kind, risk, command, operands)
    if command.program in ("yarn", "pnpm", "bun") and operands[:1] and operands[0] in _names("node_tools"):
        inner = command.with_words(command.words[command.words.index(operands[0]) :])
        return _listed(inner, " ".join(inner.words).lower(), operands[1:])
    if command.program in ("curl", "wget"):
        return "fetch", "", tuple(word for word in operands if word.startswith("http"))
    if command.program in ("git", "find", "sed"):
        return None
    named = _pattern(rf"(?:{data['runners']}|{data['interpreters']}) (?:-\S+ )*+(\S+)").match(line)
    is_script = "/" in command.words[0] or "." in command.program
    if not named and not is_script:
        return "other", "", ()
    name = named[1].rpartition("/")[2] if named else command.program
    if not _pattern(data["harmless_name"]).search(name):
        for kind, risk, pattern in data["scripts"]:
            if _pattern(pattern).search(name):
                return kind, risk, () if kind == "drop" else operands
        if any(map(_NAMED_PRODUCTION.fullmatch, command.words)) and not _pattern(data["runners"]).match(line):
            return "run", "live", operands
    return (
        next((check for check, known in data["check_names"].items() if _pattern(known).search(name)), "other"),
        "",
        (),
    )


def _refined(kind: str, risk: str, command: Command, operands: tuple[str, ...]) -> _Effect:
    if kind in ("push", "force_push"):
        names = operands[operands.index("push") + 1 :] if "push" in operands else ()
        branches = tuple(name.rpartition(":")[2].lstrip("+") for name in names[1:])
        guarded = not _MAIN_BRANCHES.isdisjoint([*names[:1], *branches])
        # A lease protects a branch of one's own, but not a shared one.
        risk = risk or ("" if not guarded else "guarded" if kind == "push" else "destructive")
        return kind, risk, tuple(name for name in branches if name != "HEAD")
    if kind == "merge" and command.program != "git":
        return kind, "guarded", operands[2:]
    if kind == "edit":
        paths = {"sed": operands[1:], "perl": operands[1:], "cp": operands[-1:], "git": operands[1:]}
        named = paths.get(command.program, operands if command.program in ("tee", "mv") else ())
        lasting = tuple(path for path in named if re.fullmatch(r"[\w./~-]*[./][\w.-]*", path))
        if named and all(_is_regenerated(path) or path.endswith(".log") for path in named):
            return "other", "", ()
        return kind, "", tuple(path for path in lasting if not path.startswith("s/"))
    if kind == "delete" and operands[:1] == ("rm",):
        return kind, risk, operands[1:]
    if kind == "drop":
        return kind, risk, ()
    if risk == "live" and kind != "publish" and environments(" ".join(command.words)) == {"local"}:
        return kind, "", operands
    return kind, risk, operands
