"""Which calls go against a rule, and which prompts let them through."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from habitus.guard.checks import Rule
from habitus.guard.reading import read_rule
from habitus.guard.requests import is_offered, is_yes, requested
from habitus.guard.rulebook import Rulebook
from habitus.guard.steps import steps_of_call

CASES = {
    "Use pnpm, not npm.": (
        [
            "npm install",
            "cd web && CI=1 npm ci | tail",
            "sudo -u web env A=b /usr/bin/npm i",
            "bash -lc 'npm test'",
            'echo "$(npm ls)"',
            "for d in a b; do (cd $d; npm i); done",
            "ls\ntimeout 60 npm run build",
            "npm exec eslint",
        ],
        [
            "grep npm package.json",
            "echo 'npm install'",
            "pnpm install # not npm",
            "cat <<EOF > notes\nnpm install\nEOF",
            "git commit -m \"$(cat <<'EOF'\nDrop npm (it's slow)\n\nnpm install is gone; `npm ci` too\nEOF\n)\"",
            "which npm; command -v npm; npm --version",
            "npm install -g pnpm",
            "tools=(npm yarn)",
            "ssh web npm ci",
        ],
    ),
    "Use uv instead of pip.": (
        ["pip install x", "python3.12 -m pip install x", ".venv/bin/pip3 list"],
        ["uv pip install x", "python -m pytest", "pip install uv", "pipx run black"],
    ),
    "Use uv, not python": (["python3 a.py", "python -m pytest"], ["uv run python a.py", "uv run python -m pytest"]),
    "Always use pnpm.": (["npm i left-pad", "yarn add x"], ["npm view react", "npm i -g x", "npx tsc"]),
    "Never commit without asking.": (
        ["git commit -am x", "git -C ../a -c user.name=b commit", "git add . && git commit"],
        ["echo 'git commit'", "git log --grep commit", "git commit --dry-run", "git commit-tree x", "git show commit"],
    ),
    "Never force-push.": (
        ["git push -f", "git push -uf origin a", "git push origin +a", "git push --force-with-lease=a"],
        ["git push --follow-tags", "git push && rm -f a", "git fetch --force"],
    ),
    "Never use --no-verify": (["git commit -nm x", "git push --no-verify"], ["git commit -m -n", "git push -n"]),
    "Don't push to main.": (["git push origin HEAD:main"], ["git push origin main:fix", "git push origin maintain"]),
    "Ask before deploying.": (
        ["./scripts/deploy.sh", "pnpm run deploy", "npx vercel --prod", "kubectl -n a apply -f b"],
        ["cat deploy.sh", "bash -n deploy.sh", "vercel env ls", "kubectl get deploy", "terraform plan"],
    ),
    "Ask before running migrations.": (
        ["python manage.py migrate", "uv run alembic upgrade head", "pnpm prisma migrate dev"],
        ["python manage.py makemigrations", "prisma migrate status", "bin/rails db:migrate:status"],
    ),
    "Never use sudo.": (["sudo apt install x"], ["man sudo"]),
    "Never read .env": (
        ["cat .env", "cd api; grep KEY .env.local", "head -n 3 ../shop/.env"],
        ["cat .env.example", "grep .env .gitignore", "ls .env", "grep -q KEY .env", "cat .envrc"],
    ),
    "Don't touch anything under build/": (
        ["echo x > build/a", "sed -i s/a/b/ build/a", "cd build && rm a", "cp a build/", "D=build; tee $D/a"],
        ["cat build/a", "cp build/a b", "echo x > a", "(cd build; ls); rm a", "rm rebuild/a"],
    ),
}


def stops(rule, subject, action="command", folder="/srv/build/shop"):
    book = Rulebook([Rule("id", rule, list(read_rule(rule).checks), True, None, None, [])], {}, {})
    return book.stops(steps_of_call(action, subject, str(folder)), str(folder))


@pytest.mark.parametrize("rule", CASES)
def test_commands_are_read_as_the_shell_reads_them(rule):
    stopped, passed = CASES[rule]
    assert [line for line in stopped + passed if stops(rule, line)] == stopped


def test_edits_and_patches_are_checked_by_path():
    rule, patch = "Never edit src/gen/", "*** Begin Patch\n*** Update File: {}\n@@\n-src/gen/a\n+b\n*** End Patch"
    assert stops(rule, "/srv/build/shop/src/gen/a.py", "edit")
    assert stops(rule, patch.format("src/gen/a.py"), "patch")
    assert stops(rule, f"apply_patch <<'EOF'\n{patch.format('src/x/../gen/a.py')}\nEOF")
    assert not stops(rule, patch.format("src/a.py"), "patch")
    assert not stops(rule, "src/gen/a.py", "read")


def test_a_branch_rule_follows_the_checked_out_branch(tmp_path):
    subprocess.run(["git", "init", "-qb", "main", tmp_path], check=True)
    lines = ["git commit -m x", "git push", "git switch -c fix && git commit -m x", "git push origin fix"]
    assert [line for line in lines if stops("Never commit or push to main.", line, folder=tmp_path)] == lines[:2]


@given(st.text("ab -=|&;<>()'\"`$\\\n#/", max_size=30))
def test_any_line_can_be_read(line):
    assert stops("Never use npm. Never touch .env", f"git {line}") == []


@pytest.mark.parametrize(
    ("rule", "asking", "others"),
    [
        (
            "Never commit without asking.",
            [
                "commit this",
                "Fix it, then commit.",
                "can you commit?",
                "/commit",
                "open a PR",
                "commit giúp tôi",
                "帮我提交一下",
            ],
            [
                *("don't commit yet", "fix it but do not commit", "Don't push, commit or tag", "the commit broke it"),
                *("write a commit message", "I'll commit it myself", "Why did you commit?", "đừng commit", "先别提交"),
                *("看一下提交记录", "It says:\n```\ncommit\n```"),
            ],
        ),
        (
            "Use pnpm, not npm.",
            ["run npm install", "use npm this time", "Please run `npm ci`."],
            ["use pnpm instead of npm", "npm is slow", "install left-pad", "fix the npm error", "npm ERR! code 1"],
        ),
        ("Ask before migrating.", ["go on and run bin/rails db:migrate now"], ["when I run rails db:migrate it hangs"]),
        ("Never read .env", ["the key is in .env.local"], ["see .env.example"]),
        ("Never force-push.", ["rebase and force push"], ["push it"]),
        (
            "Never edit .env",
            ["add the port to api/.env"],
            ["the key is in .env", "don't change .env", "edit .env.example"],
        ),
    ],
)
def test_only_a_request_lets_it_through(rule, asking, others):
    [check] = read_rule(rule).checks
    assert [prompt for prompt in asking + others if requested([check], prompt)] == asking


def test_a_yes_answers_the_models_question():
    [check] = read_rule("Never commit without asking.").checks
    offers = ["Done. Shall I commit it?", "Left to do:\n1. Commit\n2. Tag\n\nShall I go ahead?", "改好了。要提交吗？"]
    others = ["The last commit is fine. Shall I add tests?", "I did not commit.", "I won't commit. Continue?"]
    assert [reply for reply in offers + others if is_offered(check, reply)] == offers
    assert list(map(is_yes, ["yes", "ok go ahead", "好的", "no", "ok now fix the header"])) == [True] * 3 + [False] * 2
