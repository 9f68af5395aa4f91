import json
import subprocess

from habitus.handoff.service.handoffs import Handoffs
from tests.support.claude_log import Conversation


def clone(folder, remote):
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
    return folder


def test_a_handoff_arrives_with_its_approvals_by_remote_and_never_by_name(paired, folder, home, cli, monkeypatch):
    laptop, box = paired(folder, "laptop", "box")
    log = Conversation(home, "shop", "a")
    clone(log.cwd, "git@example.com:team/shop.git")
    log.human("Prepare the release of the cart service.")
    log.assistant("It is ready. Shall I deploy to staging?")
    log.human("yes please")
    written = Handoffs(laptop).write(log.cwd).contract
    laptop.sync()
    log.path.unlink()

    (namesake := home / "elsewhere/shop").mkdir(parents=True)
    box.note_projects([str(namesake)])
    box.sync()
    assert not (namesake / ".habitus").exists()

    checkout = clone(home / "srv/store", "https://example.com/team/shop")
    monkeypatch.setenv("HABITUS_HOME", str(box.paths.home))
    contract = json.loads(cli("handoff", "--project", checkout, "--json").stdout)
    assert contract["objective"] == written.objective
    assert "staging" in contract["approvals"]["approved"][0]["text"]
    assert "staging" in (checkout / ".habitus/HANDOFF.md").read_text(encoding="utf-8")
