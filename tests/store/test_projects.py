import subprocess

import pytest

from habitus.store.tables.projects import Checkout
from habitus.system.git import plain_remote
from habitus.system.projects import project_root


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], check=True)


def test_subfolders_and_worktrees_belong_to_their_repository(home):
    (shop := home / "shop" / "src").mkdir(parents=True)
    git(shop.parent, "init", "-q")
    git(shop.parent, "commit", "-q", "--allow-empty", "-m", "first")
    git(shop.parent, "worktree", "add", "-q", str(home / "hotfix"))
    assert project_root(shop) == project_root(home / "hotfix") == str(shop.parent)


def test_dotfiles_in_git_do_not_make_the_home_one_project(home):
    (home / ".git").mkdir()
    assert project_root(home / "notes") == str(home / "notes")


def test_a_second_clone_is_the_same_project(habitus, home):
    for name, url in (("a", "git@example.com:team/shop.git"), ("b", "https://example.com/team/shop")):
        git(home, "init", "-q", name)
        git(home / name, "remote", "add", "origin", url)
    habitus.note_projects([str(home / "a")])
    assert habitus.project_of(home / "b") == str(home / "a")


@pytest.mark.parametrize(
    ("url", "plain"),
    [
        ("git@example.com:Team/Shop.git", "example.com/team/shop"),
        ("ssh://git@example.com:2222/team/shop.git", "example.com/team/shop"),
        ("https://me:hunter2@example.com/team/shop/", "example.com/team/shop"),
        ("/srv/git/shop.git", None),
        ("C:\\code\\shop", None),
        ("../shop", None),
    ],
)
def test_a_remote_is_the_same_by_any_protocol(url, plain):
    assert plain_remote(url) == plain


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        (("/a/shop", "host/shop", "1"), ("/b/store", "host/shop", "2"), True),
        (("/a/shop", None, "1"), ("/b/store", "host/shop", "1"), True),
        (("/a/shop", None, None), ("C:\\b\\shop", None, None), True),
        (("/a/shop", "host/shop", "1"), ("/b/shop", "host/fork", "1"), False),
        (("/a/shop", None, "1"), ("/b/shop", None, "2"), False),
    ],
)
def test_projects_match_across_machines_by_remote_then_commit_then_name(habitus, ours, theirs, same):
    projects = habitus.store.projects
    projects.put([Checkout("laptop", *theirs), Checkout(habitus.store.device, *ours)])
    assert (projects.labels()["laptop", theirs[0]] == ours[0]) == same
