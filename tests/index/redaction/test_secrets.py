import random

import pytest

from repofill_index.redaction.secrets import FILLER, has_filler, redact

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Lm2Xv9" + "Rt4Kp8Zw1Nc5Hb3Jd6Fy0Gs2Ae7U"
HEX = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("a.py", 'connect("‸")', "AKIA" + "ABCDEFGHIJKLMNOP"),
        ("a.py", "# use ‸ here", "ghp_" + "abcdefghijklmnopqrstuvwxyzabcdefghij"),
        ("a.py", 'Client("‸")', "sk-" + "proj-canary-canary-canary-00"),
        ("a.py", 'Client("‸")', "sk_" + "live_canarycanarycanary"),
        ("a.md", "Try ‸.", "xoxb-" + "1234567890-abcdefghij"),
        ("a.js", "send('‸')", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
        ("a.py", 'K = """-----BEGIN RSA PRIVATE' + " KEY-----\n‸\n", "MIIE" + "ab" * 30),
        ("a.py", 'URL = "postgres://app:‸@db/shop"', "tr0ub@dor"),
        ("a.py", 'URL = "redis://:‸@cache"', "swordfish"),
        ("a.cs", 'Open("Server=db;User Id=sa;Password=‸;")', "swordfish"),
        ("a.py", 'get("https://example.com/?q=1&api_key=‸&page=2")', "swordfish"),
        ("a.py", '{"Authorization": "Basic ‸"}', "dXNlcjpwYXNz"),
        ("a.sh", 'curl -H "X-Auth: Bearer ‸"', "abc123def456"),
        ("a.py", 'password = "‸"', "correct horse battery staple"),
        ("a.py", "DB_PASSWORD: str = '‸'", "swordfish"),
        ("a.py", 'password = "‸', "half-typ"),
        ("a.py", 'SECRET_KEY = (\n    "‸"\n)', "django-insecure-$%^&"),
        ("a.py", 'os.environ["API_KEY"] = "‸"', "swordfish"),
        ("a.py", 'os.getenv("DB_PASSWORD", "‸")', "hunter2hunter2"),
        ("a.py", 'token = "‸"', "c4nary-0001"),
        ("a.py", 'key = b"‸"', HEX),
        ("a.py", 'unnamed = ["‸"]', RANDOM),
        ("a.py", 'Fernet(b"‸")', RANDOM + "=="),
        ("a.py", 'FTP(host, "deploy", "‸")', "Winter2024!"),
        ("a.sh", "git clone https://‸@example.com/shop", HEX),
        ("a.go", 'clientSecret := "‸"', "swordfish"),
        ("a.rs", 'const API_TOKEN: &str = "‸";', "swordfish"),
        ("a.c", '#define WIFI_PASSWORD "‸"', "swordfish"),
        ("a.c", 'char password[] = "‸";', "swordfish"),
        ("a.java", 'source.setPassword("‸");', "hunter2hunter2"),
        ("a.json", '{"apiKey": "‸", "port": 80}', "swordfish"),
        ("a.yml", "db:\n  password: ‸\n  port: 80", "swordfish"),
        ("a.yml", "- name: DB_PASSWORD\n  value: ‸\n", "swordfish"),
        ("", "  password: ‸\n", "Tr0ub4dor-3"),
        ("a.toml", "secret = '‸'", "swordfish"),
        ("a.ini", "[db]\npassword = ‸\n", "swordfish"),
        ("a.xml", "<password>‸</password>", "swordfish"),
        ("run", "export STRIPE_SECRET=‸", "swordfish"),
        ("a.sh", "login --password ‸", "swordfish"),
        ("Dockerfile", "ENV API_TOKEN ‸", "swordfish"),
        ("a.py", 'İ = "é😀\ud800"; password = "‸"', "pässwörd😀"),
    ],
)
def test_a_secret_is_blanked_and_nothing_else(path, line, secret):
    redacted = redact(line.replace("‸", secret), path)
    assert redacted == line.replace("‸", FILLER * len(secret))
    assert has_filler(redacted)


@pytest.mark.parametrize(
    "line",
    [
        "token = next_token()",
        'password_field = "password"',
        'PASSWORD = "password"',
        'API_KEY = "SHOP_API_KEY"',
        'labels = {"password": "Enter your password"}',
        "def login(user, password: str, token: Token = None): ...",
        "login(password=password2, api_key=settings.api_key)",
        'password = os.environ["DB_PASSWORD"]',
        'password = f"{prefix}{suffix}"',
        'url = f"postgres://{user}:{password}@host:5432/db"',
        'eos_token = "<|endoftext|>"',
        'token = "identifier"',
        'login(ask("Password: "), remember=True)',
        'print("secret = " + describe(x) + "!")',
        'key = "layer_norm1.weight"',
        'commit = "da39a3ee5e6b4b0d3255bfef95601890afd80709"',
        'id = "30cca545-3838-48b2-80a7-9e43b1ae8ce4"',
        'ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"',
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 = convertUtf8ToUtf16LittleEndian(x)",
        "def convertIPv4MappedIPv6ToIPv4(address): ...",
        'icon = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAGQAAAAeCAYAAADaW7vz"',
        'path = "M120-120v-80h720v80H120Zm160-160v-80h400v80H280Z"',
        'HEADER = "-----BEGIN PRIVATE' + ' KEY-----"',
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert redact(line, "a.py") == line
    assert not has_filler(line)


def test_a_reference_in_settings_is_left_alone():
    text = "password: ${{ secrets.DB }}\ntoken: $TOKEN\nsecret: true\n"
    assert redact(text, "ci.yml") == text


PIECES = [
    *("password", "DB_PASS", "key", "token", "auth", "name", "value", "default", "root", "curl"),
    *(
        " = ",
        "=",
        ": ",
        ":",
        '"',
        "'",
        "`",
        "\n",
        "\r\n",
        "\n  - ",
        "://",
        "@",
        "İ",
        "\\",
        " ",
        ", ",
    ),
    *("(", ")", "{", "}", "${", "<", ">", "</", ";", " # ", " -u ", " || ", "[", "]", FILLER),
    *("ab12", "hunter22", "sword fish", "Winter2024!", HEX, RANDOM),
]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["a.py", "a.yml", "a.md"])
def test_offsets_and_lines_hold_and_a_second_pass_changes_nothing(path):
    chance, touched = random.Random(path), 0
    for _ in range(3000):
        text = "".join(chance.choices(PIECES, k=chance.randrange(40)))
        redacted = redact(text, path)
        touched += redacted != text
        for before, after in zip(text, redacted, strict=True):
            assert after == before or (after == FILLER and before not in "\r\n"), text
        assert redact(redacted, path) == redacted, text
    assert touched > 1000


@pytest.mark.parametrize(
    "piece",
    ["key", 'key="', "://a:", "bearer ", "eyJ", "aA1", "Ab", "password(", "pw: [", " -p ", "a!"],
)
def test_a_long_repeat_does_not_stall(piece):
    text = piece * (300_000 // len(piece))
    assert len(redact(text)) == len(text)


def test_a_password_of_single_characters_does_not_pass_for_its_name():
    assert "k9x2" not in redact('password = "k9x2k7m4q1"')
