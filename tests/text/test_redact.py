"""Samples are assembled from pieces, so that secret scanners find nothing in this file."""

import base64
import random
import string
import subprocess
import sys

import pytest

from habitus.text.redact import redact, redact_clipped
from habitus.text.secret_patterns import CONTEXT_PATTERNS, TOKEN_PATTERNS


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + "234567"
KEY_LINES = base64.encodebytes(random.Random(1).randbytes(2400)).decode().split()
BEGIN, END = ("-----" + edge + " RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
PRIVATE_KEY = "\n".join([BEGIN, *KEY_LINES, END])
VALUE = noise(24)

# kind: (words before the secret, the secret, words after it, a near miss)
SAMPLES = {
    "anthropic-key": ("", "sk-" + "ant-api03-" + noise(90), "", "keys start with sk-ant-"),
    "openai-key": ("", "sk-" + "proj-" + noise(60), "", "sk-learn-is-a-name-for-scikit-learn"),
    "github-token": ("", "gh" + "p_" + noise(36), "", "ghp_pages_branch_name_here"),
    "gitlab-token": ("", "gl" + "pat-" + noise(20), "", "glpat-short"),
    "aws-key": ("", "AK" + "IA" + noise(16, UPPER), "", "ASIAN_MARKETS_REPORT_2026"),
    "google-key": ("", "AI" + "za" + noise(35), "", "AIzaShort"),
    "slack-token": ("", "xo" + "xb-1234567890-" + noise(24), "", "xoxo-hugs-and-kisses-to-all"),
    "stripe-key": ("", "sk_" + "live_" + noise(24), "", "pk_" + "live_" + noise(24)),
    "huggingface-token": ("", "hf" + "_" + noise(34), "", "hf_hub_download_with_retries_enabled"),
    "npm-token": ("", "np" + "m_" + noise(36), "", "npm_config_registry_for_this_scope"),
    "pypi-token": ("", "py" + "pi-AgEI" + noise(60), "", "pypi-publish-action-release-version"),
    "docker-token": ("", "dckr" + "_pat_" + noise(27), "", "dckr_pat_"),
    "sendgrid-key": ("", "S" + "G." + noise(22) + "." + noise(43), "", "MSG.some_long_attribute_name.x"),
    "twilio-key": ("", "S" + "K" + noise(32, HEX), "", "SKU" + noise(31, HEX)),
    "telegram-token": ("", "123456789:" + "AA" + noise(33), "", "1785574800:AAPL"),
    "digitalocean-token": ("", "do" + "p_v1_" + noise(64, HEX), "", noise(64, HEX)),
    "shopify-token": ("", "shp" + "at_" + noise(32, HEX), "", "shpat_example"),
    "vault-token": ("", "hv" + "s." + noise(40), "", "hvs.read()"),
    "alibaba-key": ("", "LT" + "AI" + noise(20), "", "LTAIL"),
    "tencent-key": ("", "AK" + "ID" + noise(32), "", "AKIDO"),
    "age-key": ("", "AGE-SECRET" + "-KEY-1" + noise(58, UPPER), "", "age1" + noise(58, HEX)),
    "jwt": ("", "ey" + "J" + noise(30) + ".ey" + "J" + noise(3000) + "." + noise(43), "", "eyJ is how they start"),
    "private-key": ("", PRIVATE_KEY, "", f'if line.startswith("{BEGIN}"): wait_for("{END}")'),
    "api-key": ("X-Api-Key: ", VALUE, "", "api_key = os.environ['API_KEY']"),
    "password": ("DB_PASSWORD=", "hunter2", "", "password: str"),
    "secret": ('"client_secret": "', VALUE, '"', "secret = load_secret(name)"),
    "token": ("--token ", VALUE, "", "max_tokens=4096"),
    "authorization": ("Authorization: Bearer ", VALUE, "", "Authorization: Bearer $TOKEN"),
    "cookie": ("Cookie: ", f"session={VALUE}; theme=dark", "\n", "Cookie: chocolate chip"),
    "url-password": ("postgres://shop:", "s3cr@t", "@db/shop", "http://localhost:8080/@me"),
    "webhook": ("https://hooks.slack" + ".com/services/", "T01/B02/" + VALUE, "", "https://hooks.slack.com/"),
    "signature": ("https://example.com/f?sv=1&sig=", VALUE, "&se=2", "https://example.com/?design=" + VALUE),
}
PHRASES = [
    ("my password is {}.", "hunter2"),
    ("My password is {}", "swordfish"),
    ("my password is {} and the user is root", "Tr0ub4dor&3"),
    ("the password for the staging database is {}, keep it safe", "Summer2026!"),
    ('the password is "{}"', "correct horse battery staple"),
    ("I changed the password to {} yesterday", "n3wPassw0rd"),
    ("my api key is {}", VALUE),
    ("the token is {}", VALUE),
    ("mật khẩu của tôi là {} nhé", "Hanoi@2026"),
    ("Mật khẩu: {}", "abc12345"),
    ("mat khau db la {}", "abc12345"),
    ("ma\u0323\u0302t kha\u0302\u0309u la\u0300 {}", "abc12345"),
    ("token của mình là {}", VALUE),
    ("我的密码是{}，别告诉别人", "Beijing#88"),
    ("数据库密码：{}", "123456"),
    ("密钥是 {}", VALUE),
    ("这是{}请保存", SAMPLES["github-token"][1]),
    ("İİİ PASSWORD={}", "hunter2"),
    ("export AWS_SECRET_ACCESS_KEY={}", noise(20) + "/" + noise(19)),
    ("aws_secret_access_key = {}", noise(40)),
    ("export STRIPE_KEY={}", VALUE),
    ("PGPASSWORD={} psql", "swordfish"),
    ("DB_PASS={}", "a(b)c!d"),
    ("POSTGRES_PASSWORD: {}\n", "swordfish"),
    ("password: {}", "hunter2"),
    ("password = '{}'", "swordfish"),
    ("password:\xa0{}", "hunter2"),
    ("my password  is {}", "hunter2"),
    ("mật khẩu là  {}", "hunter2"),
    ("密码是  {}", "hunter2"),
    ("密码是\u3000{}", "hunter2"),
    ("password={}", "my_pass_2026"),
    ("API_TOKEN={}", "tok_" + noise(20)),
    ("api_key: {}", "live_" + noise(20)),
    ('{{\\"password\\": \\"{}\\"}}', "hunter2"),
    ('"line\\n{}\\n"', SAMPLES["github-token"][1]),
    ("Server=db;Password={};Encrypt=true", "hunter2"),
    ("https://example.com/?access_token={}&page=2", VALUE),
    ("redis://:{}@cache:6379", "hunter2"),
    ("<password>{}</password>", "hunter2"),
    ("//registry.example.com/:_authToken={}", VALUE),
    ("deploy --password {} --force", "swordfish"),
    ("deploy --db-password={}", "swordfish"),
    ("deploy --api-key {}", "abc123def"),
    ("deploy --client-secret '{}'", "abc123def"),
    ("mysql -u root -p{} shop", "hunter2"),
    ("sshpass -p '{}' ssh box", "hunter2"),
    ("curl -u admin:{} https://example.com", "hunter2"),
    ("docker login -u me -p {}", "hunter2"),
    ("redis-cli -a {} ping", "hunter2"),
    ("CREATE USER shop WITH PASSWORD '{}';", "swordfish"),
    ("CREATE USER shop IDENTIFIED BY '{}';", "swordfish"),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
]
ORDINARY = [
    "commit 3f786850e387550fdab836ed7e6dc881de23001b and id 123e4567-e89b-12d3-a456-426614174000",
    "the token is expired, the password is wrong and my password is stored in the vault",
    "My password is too short. The secret is consistency. The key is simplicity.",
    "def login(user: str, password: str, token: Token | None = None): ...",
    "connect(password=password, token=token, api_key=api_key, secret=self.secret)",
    'password = getpass.getpass("Password: ")',
    "token = tokens[0]; next_token = lexer.next(); if token == 'eof': pass",
    "API_KEY=${API_KEY} TOKEN=$GITHUB_TOKEN PASSWORD=<your password> SECRET=your-secret-here",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "MAX_TOKEN=4096 input_tokens: 123456789 sort_key=created_at2024 key: 'user-profile-12345'",
    "PWD=/home/linh/shop",
    '{"review_pass":"unresolved"}',
    "PASS: test_login_2fa (0.01s)\n--- PASS: TestSha256Sum (0.00s)\n3 passed, bypass=true",
    "Use the --password flag, or --token TOKEN, or --password-stdin.",
    "mysql -u root -p -P3306 --port 3306 shop",
    "git@github.com:me/shop.git ssh://git@example.com/shop https://user:${PASS}@example.com",
    "mật khẩu là bắt buộc, và mật khẩu phải được mã hóa bằng bcrypt",
    "密码是必填的，密码用 bcrypt 加密，密码至少8位",
    "The password is 12 characters at least; password hashing uses argon2id.",
    '{"password": "Enter your password", "token": "identifier"}',
    "-----BEGIN PUBLIC KEY-----\n" + KEY_LINES[0] + "\n-----END PUBLIC KEY-----",
]


def test_every_kind_has_a_sample():
    named = {pattern.kind for patterns in CONTEXT_PATTERNS.values() for pattern in patterns}
    assert {*TOKEN_PATTERNS, *named, "private-key"} == set(SAMPLES)


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_sample_goes_and_its_near_miss_stays(kind):
    before, secret, after, near_miss = SAMPLES[kind]
    for start, end in (("", ""), ("Use this: ", " and go on.")):
        expected = f"{start}{before}[redacted:{kind}]{after}{end}"
        assert redact(start + before + secret + after + end) == (expected, (kind,))
        assert redact(expected) == (expected, ())
    assert redact(near_miss) == (near_miss, ())


@pytest.mark.parametrize(("phrase", "secret"), PHRASES)
def test_only_the_secret_leaves_a_phrase(phrase, secret):
    text, (kind,) = redact(phrase.format(secret))
    assert text == phrase.format(f"[redacted:{kind}]")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_talk_are_left_alone(text):
    assert redact(text) == (text, ())


def test_a_stand_in_is_removed_but_not_reported_as_a_secret():
    assert redact("PASSWORD=changeme123") == ("PASSWORD=[redacted:password]", ())


@pytest.mark.parametrize(
    "text",
    [
        PRIVATE_KEY.replace("\n", "\\n"),
        PRIVATE_KEY.replace("\n", "\r\n"),
        "\n".join(f"{number}\t{line}" for number, line in enumerate(PRIVATE_KEY.split("\n"))),
        PRIVATE_KEY[:1000],
        PRIVATE_KEY[-1000:],
    ],
    ids=["escaped", "crlf", "numbered", "no end", "no start"],
)
def test_a_private_key_goes_however_it_is_shown(text):
    cleaned, kinds = redact(f"Here:\n{text}\n\nNever commit it.")
    assert kinds == ("private-key",)
    assert len(cleaned) < 60
    assert cleaned.startswith("Here:")
    assert cleaned.endswith("Never commit it.")


def test_clipping_keeps_both_ends_within_the_limit():
    text, kinds = redact_clipped("Start. " + "word " * 1_000_000 + "PASSWORD=hunter2 End.", 200)
    assert len(text) <= 200
    assert text.startswith("Start. word")
    assert text.endswith("PASSWORD=[redacted:password] End.")
    assert " characters cut …]" in text
    assert kinds == ("password",)
    assert redact_clipped("short", 200) == ("short", ())
    assert all(len(redact_clipped("ab " * 500, limit)[0]) <= limit for limit in range(80))


@pytest.mark.parametrize("kind", SAMPLES)
def test_no_part_of_a_secret_survives_a_cut(kind):
    before, secret, after, _ = SAMPLES[kind]
    pieces = {secret[start : start + 6] for start in range(len(secret) - 5)} - {"-token", "secret"}
    whole, filler = f" {before}{secret}{after} ", ". " * 3000
    for shift in [*range(0, 320, 7), *range(320, len(whole), 211)]:
        for text in (filler[:shift] + whole + filler, filler + whole + filler[:shift]):
            cleaned = redact_clipped(text, 600)[0].replace(f"[redacted:{kind}]", "")
            assert not any(cleaned[start : start + 6] in pieces for start in range(len(cleaned))), shift


def test_any_text_is_redacted_once_and_for_all():
    chance = random.Random(7)
    parts = [piece for sample in SAMPLES.values() for piece in sample if len(piece) < 200]
    parts += [
        *CONTEXT_PATTERNS,
        *(secret for _, secret in PHRASES),
        *" \n=:\"'\\@[]",
        " is ",
        "word",
        BEGIN,
        END,
        "\ud83d",
    ]
    for _ in range(4000):
        once, _ = redact("".join(chance.choices(parts, k=chance.randint(1, 10))))
        assert redact(once) == (once, ())


@pytest.mark.slow
def test_hostile_text_does_not_stall():
    """Any of these would take minutes if a pattern were quadratic."""
    units = [*CONTEXT_PATTERNS, "password=", "token='", "key=a.", "password is ", "://a:", "eyJ", "-eyJ", "sk-", "a"]
    units += [
        "PASSWORD=[",
        "cookie: a=bcdefgh",
        "--token ",
        "密码",
        "mysql -p",
        BEGIN,
        END,
        BEGIN + "A" * 31,
        "1",
        "auth=",
    ]
    for unit in units:
        redact(unit * (60_000 // len(unit)))


def test_importing_it_loads_no_library():
    code = "import sys, habitus.text.redact; print([name for name in ('pydantic', 'orjson') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
