"""Which memories reach one tool through its rule file, and which through its hook."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from habitus.pack.build import Pack, Packer
from habitus.places import Places
from habitus.system.spaces import Spaces
from habitus.targets.base import Target
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.connect.rule_files import always_said, project_files
from habitus.targets.edits import Edit, PackBlock

HOOK_TOKENS = 2400
"""Under 9,000 characters in any script. Claude Code and Codex cut a hook's text at about 10,000."""


class Delivery:
    """Splits the pack for one tool. `rule_file_project` is for a rule file that lies in a project."""

    def __init__(
        self,
        target: Target,
        places: Places,
        edits: Sequence[Edit],
        packer: Packer,
        spaces: Spaces,
        budget: int,
        rule_file_project: str | None = None,
    ) -> None:
        self._project, self._spaces = rule_file_project, spaces
        self._target, self._packer, self._budget = target, packer, budget
        self._said = always_said(target.rule_files(places))
        self.blocks = [edit for edit in edits if isinstance(edit, PackBlock)]

    @cached_property
    def in_rule_file(self) -> Pack:
        """The part for the rule file. It leaves the room that the largest project needs, up to half the budget."""
        budget = self._budget if self._target.has_rule_file else 0
        general = self._limited(self._project, budget)
        if not (self._target.has_start_hook and general.chosen):
            return general
        needs = (
            self._packer.pack(
                project, budget // 2, scopes=("project",), given=general.chosen, realms=self._spaces.realms(project)
            ).tokens
            for project in dict.fromkeys([*self._packer.local, *self._spaces.folders, *self._spaces.projects])
        )
        budget -= max(needs, default=0)
        return self._limited(None, budget)

    def in_hook(self, project: str | None, root: str | None) -> Pack:
        """The project's part, and as many general memories as the rule file lacks and there is room for."""
        first = self.in_rule_file
        said = self._said + (always_said(project_files(self._target, Path(root))) if root else [])
        return self._packer.pack(
            project,
            min(self._budget - first.tokens, HOOK_TOKENS),
            already_said=said,
            withheld=self._against(said),
            given=first.chosen,
            realms=self._spaces.realms(project),
        )

    def whole(self, project: str | None) -> Pack:
        """All that the tool's model gets in `project`."""
        if self._target.has_start_hook:
            return self.in_hook(project, project).after(self.in_rule_file)
        if self._target.has_rule_file:
            return self.in_rule_file
        return self._limited(project, self._budget)

    def _limited(self, project: str | None, budget: int) -> Pack:
        realms = self._spaces.realms(project)
        return self._packer.pack(
            project,
            budget,
            max_chars=self._max_chars(),
            already_said=self._said,
            realms=realms,
            withheld=self._against(self._said),
        )

    def _against(self, rules: Sequence[str]) -> list[str]:
        """The ids of memories from other tools' rule files that say the opposite of one of this tool's own `rules`."""
        return [memory.id for memory in self._packer.imported if any(_opposes(memory.text, rule) for rule in rules)]

    def _max_chars(self) -> int | None:
        limits = [self._target.max_chars]
        for block in self.blocks:
            if block.file_chars is not None:
                with changing(block.path):
                    limits.append(block.room(PendingFile(block.path).text))
        return min((limit for limit in limits if limit is not None), default=None)


@lru_cache(maxsize=100_000)
def _opposes(one: str, other: str) -> bool:
    from habitus.extractors.compare.meaning import meaning_of
    from habitus.extractors.compare.relating import relate

    a, b = meaning_of(one), meaning_of(other)
    return not set(a.keys).isdisjoint(b.keys) and relate(a, b, None) == "opposes"
