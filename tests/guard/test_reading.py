"""Which memories become checks."""

import pytest

from habitus.guard.reading import read_rule

CHECKED = {
    "Use pnpm, not npm.": "running npm>pnpm",
    "use bun, not node": "running node>bun",
    "we dont use npm here": "running npm",
    "Always use uv instead of pip for Python packages.": "running pip>uv",
    "Never use npm or yarn; use pnpm instead.": "running npm>pnpm, running yarn>pnpm",
    "I prefer pnpm over npm because it is faster when offline.": "running npm>pnpm",
    "Always use pnpm.": "installing with npm>pnpm, installing with yarn>pnpm",
    "dùng uv chứ đừng dùng pip": "running pip>uv",
    "dung dung npm, dung pnpm": "running npm>pnpm",
    "用 pnpm，不要用 npm": "running npm>pnpm",
    "Never run `make clean`.": "running make clean",
    "Never commit without asking me.": "committing?",
    "Ask me before you commit, push or deploy.": "committing?, pushing?, deploying?",
    "Only push when I ask.": "pushing?",
    "Always ask before running migrations.": "running a migration?",
    "Don't deploy to production without my approval.": "deploying to production?",
    "Hỏi tôi trước khi commit.": "committing?",
    "không tự ý commit hay push khi tôi chưa bảo": "committing?, pushing?",
    "提交代码之前先问我。": "committing?",
    "未经我同意不要推送。": "pushing?",
    "提交和 PR 里不要署 AI 的名。": "crediting the AI in a commit or pull request",
    "Never force-push.": "force-pushing",
    "Không bao giờ force push.": "force-pushing",
    "禁止强制推送": "force-pushing",
    "No git push --force; use --force-with-lease.": "force-pushing without --force-with-lease>--force-with-lease",
    "Don't push directly to main.": "pushing to main",
    "Never use --no-verify": "skipping git's hooks",
    "Never edit files in `src/generated/`.": "editing src/generated/",
    "Don't touch the vendor folder.": "editing vendor/, deleting vendor/",
    "Never read, print or commit secrets or .env files.": "reading .env, committing .env",
    "Đừng sửa file .env": "editing .env",
    "不要修改 migrations 目录下的文件": "editing migrations/",
}
UNCHECKED = [
    "Never commit secrets.",
    "Never commit, print or log customer data.",
    "Never push broken code.",
    "Don't deploy on Fridays.",
    "On Fridays, don't deploy.",
    "Never push, unless CI is green.",
    "Frontend: never use npm.",
    "Use pnpm for the frontend, don't use npm.",
    "Never use npm, except in the docs site.",
    "Don't forget to commit.",
    "Don't ask me before you commit.",
    "Commit without asking.",
    "Run the tests before you commit.",
    "Keep tokens in secrets.h and don't commit",
    "Don't use emojis in commit messages.",
    "Push back when I am wrong.",
    "Use Go, not Python.",
    "Don't use Python.",
    "Use Vue.js, not Next.js.",
    "Don't use `any`.",
    "Don't edit old migrations.",
    "Don't touch that folder.",
    "Why not use npm?",
    "Không cần hỏi tôi trước khi commit.",
    "Đừng quên commit.",
    "不要忘记提交。",
    "提交前不用问我。",
    "不要提交密钥。",
    "如果测试没过，不要推送。",
]


def described(text):
    checks = read_rule(text).checks
    return ", ".join(c.what + "?" * c.asks + (f">{c.instead}" if c.instead else "") for c in checks)


def test_a_plain_rule_gives_its_checks():
    assert {text: described(text) for text in CHECKED} == CHECKED


@pytest.mark.parametrize("text", UNCHECKED)
def test_what_cannot_be_checked_surely_gives_none(text):
    assert described(text) == ""
