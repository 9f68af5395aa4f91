"""Roo Code: task folders, as in Cline, of which it is a fork."""

from __future__ import annotations

from pathlib import Path

from habitus.tools.cline.source import TaskFolders


class Roo(TaskFolders):
    name = "roo"
    title = "Roo Code"
    extension = "rooveterinaryinc.roo-cline"
    asks_only_the_person = False

    def is_usual_place(self, path: Path) -> bool:
        return super().is_usual_place(path) or path.with_name("history_item.json").exists()
