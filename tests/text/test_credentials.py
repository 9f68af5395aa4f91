import base64
from pathlib import Path

import pytest

from habitus.text.credentials import has_credential, mask_credentials
from habitus.text.redact import redact
from tests.text.test_redact import PRIVATE_KEY, UPPER, noise

SHAPES = Path(__file__).with_name("shapes.txt").read_text(encoding="utf-8").splitlines()[1:]
PASSWORDS = ["Zq81!kfpW", "Summer.Rain2024", "xK9mP2vL8q", "Hanoi@2026", "Zq81hunter"]
HARMLESS = [
    "Revert 3f786850e387550fdab836ed7e6dc881de23001b, then 9fceb02, which broke the login.",
    "Pin react@18.2.0, actions/checkout@v4, python3.11 and v2.0.0-rc1+build5.",
    "Use utf8mb4, x86_64, ES2022, i18nKeys, e2eTests and getUserByIdV2.",
    "Log in with OAuth2 or Auth0, hash passwords with argon2id or PBKDF2-SHA256, and sign with ed25519.",
    "See src/v2/Button3D.tsx, dist/index-B7x9Kq2m.js, /tmp/tmpa8f3k2x9 and https://example.com/d/1aB9xQ7zK2.",
    "The id is 123e4567-e89b-12d3-a456-426614174000, since 2026-03-01T09:30:00Z; see Shop#1234 and JIRA-4821.",
    "PASSWORD_MIN_LENGTH=12 TOKEN_TTL=3600 SECRET_NAME=shop-prod-2024 API_KEY_FILE=keys2024.txt tokenizer=gpt2large",
    "SECRET_KEY=os.environ.get(name2) DB_PASSWORD=settings.DB_PASSWORD_V2 PASSWORD={password}",
    "- name: DB_PASSWORD\n  valueFrom: vault\n- name: PORT\n  value: 5432",
    "We finally moved to Windows11! Use claude-3-5-sonnet-20241022 on ubuntu-22.04.",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_secret_is_redacted_however_it_is_written(shape):
    for password in PASSWORDS:
        cleaned = redact(shape.replace("§", password).replace("¶", noise(40)).replace("⏎", "\n"))[0]
        assert password[-6:] not in cleaned
        assert noise(40)[-6:] not in cleaned


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        ("EMAIL_PASSWORD=", "qwzx plmk jhnb vfrt"),
        ("client-key-data: ", base64.b64encode(PRIVATE_KEY.encode()).decode()),
        ("AK" + "IA" + noise(16, UPPER) + ",", noise(20) + "/" + noise(19)),
    ],
    ids=["groups", "base64", "csv"],
)
def test_no_end_of_a_secret_is_left(before, secret):
    assert redact(before + secret)[0].endswith("]")


@pytest.mark.parametrize("word", ["Zq81!kfpW", "xK9mP2vL8q", "Hanoi@2026", "Winter2024!", "Tr0ub4dor&3", noise(32)])
def test_a_word_that_looks_like_a_credential_is_masked_with_no_word_to_announce_it(word):
    assert mask_credentials(f"Always try {word} on the kiosk.") == "Always try [masked] on the kiosk."
    assert mask_credentials(f"以后都用{word}。") == "以后都用[masked]。"


def test_a_plain_word_with_digits_counts_only_near_talk_of_logging_in():
    assert has_credential("Unlock the kiosk with admin123")
    for password in ("Zq81hunter", "hunter2", "swordfish"):
        assert has_credential(f"Always log in to the staging site with admin / {password}.")
    assert not has_credential("Let people sign in with Google / GitHub, or with email / password")
    assert not has_credential("Deploy to server123")


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_versions_and_code_survive_both_lines(text):
    assert mask_credentials(redact(text)[0]) == text
