"""The examples that end each command's help. A test checks that every one of them parses."""

OVERALL = ("init", "review", 'remember "Never commit without asking me"', "pack")

EXAMPLES: dict[str, tuple[str, ...]] = {
    "init": ("init", "init --yes"),
    "polish": ("polish", "polish --with codex", "polish --print", "polish --apply reply.txt", "polish --undo"),
    "import": ("import ~/Downloads/chatgpt-export.zip", "import --rules"),
    "explain": ('explain "From now on, use pnpm"', 'explain "The second one" --before "1. REST 2. GraphQL"'),
    "pack": ("pack", "pack --project ~/code/shop --budget 400", "pack --for chatgpt", "pack --kind decision"),
    "list": ("list --status candidate", "list --since 2026-03-01", "list --kind decision --project . --json"),
    "show": ("show 3f9a",),
    "search": ('search "which database"', "search commit --all --json"),
    "why": ('why "why did we choose SQLite?"', "why cents --project ~/code/shop --json"),
    "report": ("report", "report --since 2026-03-01 --json"),
    "guard": ("guard list", 'guard test "npm install left-pad"', "guard test --edit .env", "guard off 3f9a"),
    "journal": ("journal --tool codex --since 2026-03-01", 'journal --search "rate limit"'),
    "fork": ('fork find "add refunds to the checkout"', "fork start 3f9a --in codex"),
    "handoff": ("handoff", "handoff --project ~/code/shop --check", "handoff validate"),
    "share": ("share", "share --project ~/code/shop --check"),
    "remember": ('remember "Answer in Vietnamese"', 'remember "Prices are integer cents" --project .'),
    "accept": ("accept 3f9a 81c0",),
    "reject": ("reject 3f9a 81c0",),
    "edit": ('edit 3f9a "Use pnpm, never npm"', "edit 3f9a --scope user", "edit 3f9a --project ~/code/shop"),
    "pin": ("pin 3f9a",),
    "unpin": ("unpin 3f9a",),
    "forget": ("forget 3f9a",),
    "move": ("move ~/code/draft ~/code/reports",),
    "connect": ("connect claude-code codex --guard", "connect --all --dry-run", "connect --file ~/notes/AGENTS.md"),
    "disconnect": ("disconnect codex", "disconnect --all"),
    "space": ("space add work ~/work", "space list", "space remove work"),
    "status": ("status --json",),
    "config": ("config --default", "config set pack.budget 600", "config edit"),
    "daemon": ("daemon install", "daemon logs --follow"),
    "devices": ("devices init ~/Sync/habitus", "devices join ~/Sync/habitus"),
    "uninstall": ("uninstall --data --dry-run", "uninstall --data"),
    "purge": ("purge --project ~/code/client --dry-run", "purge --tool cursor --before 2026-01-01"),
    "export": ("export everything.json",),
    "backup": ("backup /media/usb/habitus.db",),
    "restore": ("restore", "restore /media/usb/habitus.db --key habitus.key"),
    "key": ("key save habitus.key",),
}


def epilog(examples: tuple[str, ...]) -> str | None:
    return "\n".join(["Examples:", *(f"  habitus {example}" for example in examples)]) if examples else None
