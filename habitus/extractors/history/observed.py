"""Facts that a project's logs show: the system and shell, the package manager and the test command.

Every value comes from a closed list, so nothing that a tool printed can reach a pack this way.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from habitus.model import Event, Finding
from habitus.shell.parsing import commands

LEAST_CONVERSATIONS = 3
_MAJORITY = 0.7
_SYSTEMS = {"Windows": r"[A-Za-z]:[\\/]", "macOS": r"/(?:Users|Volumes)/", "Linux": r"/home/"}
_SHELLS = {"powershell": "PowerShell", "pwsh": "PowerShell", "zsh": "zsh", "fish": "fish"}
_MANAGERS = {
    "JavaScript": r"(npm|pnpm|yarn|bun) (?:install|i|ci|add|run|test|build|dev|lint)\b",
    "Python": r"(uv|poetry|pipenv|pdm) (?:install|add|sync|run|lock|pip)\b",
}
_TESTS = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm) run )?(?:python3? -m )?pytest|(?:npm|pnpm|yarn|bun) (?:run )?test"
    r"|npx (?:vitest run|jest)"
    r"|(?:cargo|go|dotnet|mix|deno|swift|flutter|make|just|mvn|gradle|\./gradlew|\./mvnw) test|(?:bundle exec )?rspec"
    r"|(?:bin/)?rails test|php artisan test|tox|ctest"
)


class Observation(NamedTuple):
    finding: Finding
    events: list[Event]
    """A command that shows it, from each of the first conversations that do."""
    value: str


def observations(conversations: Sequence[Sequence[Event]], root: str) -> list[Observation]:
    """`conversations` hold the commands that succeeded, oldest first. At most three facts come of them."""
    seen: dict[str, dict[str, dict[int, Event]]] = defaultdict(lambda: defaultdict(dict))
    for number, calls in enumerate(conversations):
        for call in calls:
            for slot, value in _shown_by(call, root):
                seen[slot][value].setdefault(number, call)
    best = {slot: usual for slot, values in seen.items() if (usual := _prevailing(values))}

    def fact(slot: str, text: str, **fields: object) -> Observation:
        stated = {"start": 0, "end": 0, "text": text, "kind": "decision", "scope": "project", "strength": "active"}
        finding = Finding.model_validate(stated | {"score": 0.9, "basis": "observed", "inferred": True} | fields)
        return Observation(finding, list(seen[slot][best[slot]].values())[:LEAST_CONVERSATIONS], best[slot])

    facts = []
    if "system" in best:
        shell = f", with {best['shell']}" if "shell" in best else ""
        facts.append(fact("system", f"I work on {best['system']}{shell}.", kind="identity", about_machine=True))
    for language in sorted(_MANAGERS.keys() & best.keys(), key=lambda slot: -len(seen[slot][best[slot]]))[:1]:
        facts.append(fact(language, f"This project uses {best[language]} for {language} packages."))
    if "tests" in best:
        facts.append(fact("tests", f"The tests are run with `{best['tests']}`."))
    return facts


def _shown_by(call: Event, root: str) -> Iterator[tuple[str, str]]:
    yield from (("system", name) for name, start in _SYSTEMS.items() if re.match(start, root))
    first = re.split(r"[\\/]", call.text.partition(" ")[0])[-1].lower().removesuffix(".exe")
    if shell := _SHELLS.get((call.name or "").lower()) or _SHELLS.get(first):
        yield "shell", shell
    for command in commands(call.text[:1000]):
        source = " ".join(command.source.split())
        yield from ((slot, found[1]) for slot, pattern in _MANAGERS.items() if (found := re.match(pattern, source)))
        if (found := _TESTS.match(source)) and source[found.end() : found.end() + 1] in ("", " "):
            yield "tests", found[0]


def _prevailing(values: dict[str, dict[int, Event]]) -> str | None:
    [(value, count)] = Counter({value: len(where) for value, where in values.items()}).most_common(1)
    return value if count >= max(LEAST_CONVERSATIONS, _MAJORITY * sum(map(len, values.values()))) else None
