"""Reads a memory's text as checks.

A clause gives a check only if every word of it is understood, and no other clause limits it. So "never commit" has
one, while "never commit generated code" and "on Fridays, don't deploy" have none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from habitus.guard.checks import Check
from habitus.guard.wording import Token, data, may_be_checked, tokens

if TYPE_CHECKING:
    from habitus.guard.checks import CheckKind

# The grammar is over the tokens' letters, which `data/wording.toml` names.


def _list_of(item: str) -> str:
    return f"{item}(?:(?:,{item})*,?[o&]{item})*"


_PROGRAMS = _list_of("p")
_DOINGS = "[gh]?" + _list_of("[uv]?[ap]") + "[gh]?"
_FILES = _list_of("[tedra]") + _list_of("[xj]")
_SUBJECT = f"(?:{_FILES}|{_DOINGS})"
_FORBIDDING = (
    f"(?:w,?)?[nz]s*(?!p){_SUBJECT}s*(?:,?w)?",  # never commit without asking
    f"[nz]s*{_PROGRAMS}",  # no npm
    f"m[nz][uv]{_PROGRAMS}",  # I don't use npm
    f"{_list_of('x')},?[nz]s*[tedr]",  # .env 不要动
    f"qb{_SUBJECT}",  # ask me before you push
    f"b{_SUBJECT},?q",  # before you push, ask me
    f"{_SUBJECT}b,?q",  # 推送之前先问我
    f"y{_SUBJECT}w|{_SUBJECT}yw",  # only commit when I ask
)
_CHOOSING = "m?y?[uv]y?py?|p(?=,?[&]?[ni])"
_REJECTING = f",?&?[ni][uv]?{_PROGRAMS}"
_START, _END = "(?:^|(?<=[,.:&]))", r"(?=$|[.:c]|&[nzuq]|,(?![atedrx]|[^.nu]*o))"
_CLAUSE = re.compile(
    f"{_START}(?:(?P<chosen>{_CHOOSING})(?P<rejected>{_REJECTING})?|(?P<rule>{'|'.join(_FORBIDDING)})){_END}"
)
_LIMITED = re.compile(r"l|(?:^|[,.])[kgh]|p[kgh]|(?:^|\.)[?x]+:|,y[^uv]")
_PATH_KINDS: dict[str, tuple[CheckKind, ...]] = {
    "t": ("edit", "delete"),
    "e": ("edit",),
    "d": ("delete",),
    "r": ("read",),
    "a": ("commit",),
}
_DOING = {"edit": "editing", "delete": "deleting", "read": "reading", "commit": "committing"}


class Reading(NamedTuple):
    checks: tuple[Check, ...] = ()
    chosen: tuple[str, ...] = ()
    """The programs that it says to use."""


@lru_cache(maxsize=32_768)
def read_rule(text: str) -> Reading:
    if not may_be_checked(text):
        return Reading()
    found = tokens(text)
    parts = "".join(token.part for token in found)
    clauses = list(_CLAUSE.finditer(parts))
    # A reason may hold any word.
    if _LIMITED.search(re.sub(r"c[^.]*", "", _CLAUSE.sub(lambda clause: "_" * len(clause[0]), parts))):
        return Reading()
    chosen = [
        _named(token) for clause in clauses for token in found[slice(*clause.span("chosen"))] if token.part == "p"
    ]
    checks: list[Check] = []
    for clause in clauses:
        said = found[slice(*clause.span("rejected" if clause["chosen"] else "rule"))]
        if _may_lack_its_object(clause, said):
            continue
        checks += _checks(said, chosen[0] if len(chosen) == 1 else "", text)
    if len(chosen) == 1 and not any(check.kind == "program" for check in checks):
        checks += _rivals(chosen[0])
    return Reading(tuple({check.what: check for check in checks}.values()), tuple(chosen))


def _may_lack_its_object(clause: re.Match[str], said: list[Token]) -> bool:
    """In "keep tokens in secrets.h and don't commit", it is that file which must not be committed."""
    is_bare = [token.part for token in said] == ["n", "a"] and said[1].value in ("commit", "push")
    return is_bare and bool(re.search(r"[xj][^.]*$|\?&$", clause.string[: clause.start()]))


def _checks(said: list[Token], instead: str, text: str) -> Iterator[Check]:
    parts = {token.part for token in said}
    asks = not parts.isdisjoint("wqsz")
    if not parts.isdisjoint("xj"):
        yield from _path_checks(said, asks)
        return
    condition = "?prod" if "h" in parts else ""
    for token in said:
        if token.part == "g":
            condition = "@" + "|".join(re.findall("main|master|develop", token.value.lower()) or ["main", "master"])
    for token in said:
        if token.part == "a":
            yield from _action_check(token.value, condition, instead, asks, text)
        elif token.part == "p" and not condition:
            yield from _program_check(_named(token), instead, asks)


def _action_check(name: str, condition: str, instead: str, asks: bool, text: str) -> Iterator[Check]:
    action = data("commands")["actions"][name]
    what, patterns = action["what"], action["patterns"]
    if (spared := action.get("spared")) and spared in text:
        what, patterns = f"{what} without --{spared}", [pattern for pattern in patterns if spared not in pattern]
        instead = f"--{spared}"
    if condition:
        if name not in (("deploy", "migrate") if condition[0] == "?" else ("commit", "push", "force_push")):
            return
        what += " to " + ("production" if condition[0] == "?" else condition[1:].replace("|", " or "))
        patterns = [f"{pattern} {condition}" for pattern in patterns]
    words = action["asked"]
    if condition[:1] == "@" and name != "force_push":
        # "Commit this" does not say that it may go to that branch.
        words = [f"{way} {branch}" for way in data("wording")["to_branch"] for branch in condition[1:].split("|")]
    yield Check(action.get("kind", "action"), what, patterns, words, instead, asks)


def _program_check(command: str, instead: str, asks: bool) -> Iterator[Check]:
    known = data("commands")
    program, *rest = command.split()
    wanted = instead.partition(" ")[0]
    if wanted not in known["also_languages"].get(command, [wanted]):
        return
    names = known["names"].get(program, program).split("|")
    if wanted != program:
        names = [name for name in names if name != wanted]
    # In "use docker compose, not docker", the alternative itself must stay possible.
    rest += [f"!{word}" for word in instead.split()[len(rest) + 1 :][:1] if instead.startswith(f"{command} ")]
    if command != instead:
        pattern = " ".join(["|".join(names).rpartition("/")[2], *("install|i" if w == "install" else w for w in rest)])
        yield Check("program", f"running {command}", [pattern], [command], instead, asks)


def _rivals(chosen: str) -> Iterator[Check]:
    known = data("commands")
    for group in known["rivals"]:
        for rival in group["among"] if chosen in group["chosen"] else ():
            if rival != chosen:
                pattern = group["pattern"].format(known["names"].get(rival, rival))
                yield Check("program", f"installing with {rival}", [pattern], [rival], chosen)


def _path_checks(said: list[Token], asks: bool) -> Iterator[Check]:
    verbs = [token.part for token in said if token.part in _PATH_KINDS and token.value != "push"]
    if any(token.part == "a" and token.value not in ("commit", "push") for token in said):
        return
    for path in (token.value for token in said if token.part == "x"):
        bare = re.sub(r"^@|^\./|\*\*/|(?<=/)\*+$", "", path)
        patterns = data("commands")["paths"].get(bare.lower()) or [bare, *_other_names(bare)]
        name = bare.rstrip("/").rpartition("/")[2]
        if name.strip("*."):
            for kind in dict.fromkeys(kind for verb in verbs for kind in _PATH_KINDS[verb]):
                yield Check(kind, f"{_DOING[kind]} {bare}", patterns, [name], "", asks)


def _other_names(path: str) -> list[str]:
    """People write "the changelog" for CHANGELOG.md, and ".tscn files" for all with that ending."""
    return [f"{path}.md"] if path.isalpha() else [f"*{path}"] if re.fullmatch(r"\.\w+", path) else []


def _named(token: Token) -> str:
    program, _, rest = token.value.partition(" ")
    name = data("commands")["names"].get(program.lower(), "|")
    return f"{program.lower() if '|' in name else name} {rest}".strip()
