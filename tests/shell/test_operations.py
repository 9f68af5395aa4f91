import pytest
from hypothesis import given
from hypothesis import strategies as st

from habitus.shell.operations import operations

COMMANDS = {
    "destructive": [
        "cd app && sudo -u www rm -fr data",
        "find /srv/files -mtime +30 -delete",
        "ls old | xargs -n 1 rm",
        "git -C repo push -f origin dev",
        "git reset --hard HEAD~2",
        "git clean -fdx",
        "git stash clear",
        'echo "$(rm -rf src)"',
        "echo 'DROP TABLE users' | mysql shop",
        "docker compose exec db psql -U app -c 'delete from orders'",
        "kubectl exec api-0 -- rm /data/a.txt",
        "bash <<EOF\nterraform destroy -auto-approve\nEOF",
        "if true; then aws s3 rm s3://b --recursive; fi",
        "rm app.db",
        "rm -rf build/../src",
        "git-filter-repo --force --path keys",
        "git push --force-with-lease origin main",
        "RAILS_ENV=staging bin/rails db:reset",
    ],
    "guarded": [
        "git push origin main",
        "npx prisma migrate reset --force",
        "python manage.py flush",
        "redis-cli FLUSHALL",
        "docker compose down -v",
        "sqlite3 dev.db 'delete from users where id = 7'",
    ],
    "live": [
        "npm run deploy",
        "npx vercel --prod",
        "python -m twine upload dist/*",
        "RAILS_ENV=production bundle exec rails db:migrate",
        "export DATABASE_URL=$PROD_DATABASE_URL; alembic upgrade head",
        "ssh -i key web1 systemctl restart nginx",
        "python scripts/fix_prices.py --env prod",
        "curl -X POST https://api.prod.example.com/refunds",
        "bash scripts/release.sh 1.2",
        "kubectl -n shop apply -f app.yaml",
        "docker push acme/api:2",
        "npx ampx sandbox",
    ],
    "": [
        "echo rm -rf /",
        "echo '$(rm -rf src)'",
        "ls # ; rm -rf src",
        "git log --grep='reset --hard' | grep 'npm publish'",
        "git commit -m \"$(cat <<'EOF'\nDon't rm -rf (ever)\n\ngit push --force is banned\nEOF\n)\"",
        "cat > deploy.sh <<-EOF\n\tterraform apply\n\tEOF\nchmod +x deploy.sh",
        "npm publish --dry-run",
        "git clean -nd",
        "git branch -d topic",
        "git push -u origin feature/main-menu",
        "terraform plan -destroy",
        "rm -rf node_modules .next /tmp/scratch",
        "psql -c \"select 'truncate x'\"",
        "pytest tests/test_deploy.py",
        "npm ci --production && cargo build --release",
        "python scripts/list_products.py",
        "./deploy.sh --help",
        "bash -n deploy.sh",
        "vim deploy.sh",
        "kubectl get pods -n production",
        "kubectl logs deploy/api -n prod",
        "aws s3 cp s3://bucket/a.csv .",
        "docker compose restart web",
        "command -v rm",
        'jar=$(mktemp); curl -c "$jar" localhost; rm -f "$jar"',
        "git push --force-with-lease origin topic",
        "git stash drop",
        "rm -f data/raw/pages.json ~/.tool/state/marker",
        "cd /tmp/probe && rm -rf out2",
        "ruby -c db/seeds.rb",
        "ruby -e 'puts File.read(\"docs/production.md\").size'",
        "python tidy.py docs/prd.md",
        "npm install --save-dev semantic-release",
        "npm view left-pad publish",
    ],
}


@pytest.mark.parametrize("risk", COMMANDS)
def test_only_what_runs_has_a_risk(risk):
    found = {line: {each.risk for each in operations(line)} - {""} for line in COMMANDS[risk]}
    assert {line: risks for line, risks in found.items() if risks != {risk} - {""}} == {}


def test_checks_and_edits_are_found_inside_chains():
    found = operations("sed -i 's/a/b/' src/a.py && uv run pytest -q 2>&1 | tail -3; echo x >> notes.md")
    assert [(each.kind, each.targets) for each in found if each.kind != "read"] == [
        ("edit", ("src/a.py",)),
        ("check", ()),
        ("edit", ("notes.md",)),
    ]
    assert found[1].source == "uv run pytest -q"


@given(st.lists(st.sampled_from([*"'\"`$()<>|&;\n\\# ", "<<", "rm", "ssh", "bash -c ", "sudo", "git push", "find"])))
def test_any_line_can_be_parsed(parts):
    assert all(each.kind for each in operations("".join(parts)))


@pytest.mark.parametrize(
    ("line", "risk"),
    [
        ("git push \\\r\n  --force origin topic", "destructive"),
        ("git --work-tree site reset --hard", "destructive"),
        ("Remove-Item -Force notes.txt", ""),
        ("Remove-Item -Recurse -Force docs", "destructive"),
        ("rm -fR docs", "destructive"),
    ],
)
def test_other_spellings_of_a_command(line, risk):
    assert [operation.risk for operation in operations(line)] == [risk]


def test_a_commit_with_a_long_message_still_depends_on_the_check_before_it():
    found = operations("pytest && git commit -m \"$(cat <<'EOF'\nIt's done (really)\nEOF\n)\" && git push")
    assert [(each.kind, each.conditional) for each in found] == [("check", False), ("commit", True), ("push", True)]
