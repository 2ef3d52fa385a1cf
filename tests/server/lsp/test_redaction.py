"""What a remote engine receives of credentials, and of the text that only looks like one."""

import pytest

from repofill_index.redaction.secrets import FILLER
from tests.support.servers import EXAMPLE, TYPED, answers, start
from tests.support.vllm import PIECES

RECORDS = [
    ("a.js", "const key = env.JWT_SECRET || '‸';", "keyboard cat"),
    ("b.py", 'value = getenv("DB_PASSWORD") or "‸"', "swordfish"),
    ("c.sh", 'start "${DB_PASSWORD:-‸}"', "marzipan"),
    ("d.json", '{"name": "DB_PASSWORD", "value": "‸"}', "wintergreen"),
    ("e.tf", 'variable "db_password" {\n  type = string\n  default = "‸"\n}', "terracotta"),
    ("f.php", "define('AUTH_KEY', '‸');", "gooseberry"),
    ("g.yml", "environment:\n  - REDIS_PASS=‸", "nightjar"),
    ("h.go", 'sql.Open("mysql", "app:‸@tcp(db:3306)/shop")', "woodlouse"),
    ("i.sql", "CREATE USER app IDENTIFIED BY '‸';", "quicksilver"),
    ("j.sh", "curl -u me:‸ https://example.com", "dandelion"),
    ("k.properties", "db.password=‸", "left;right"),
    ("l.yml", "password: ‸", "correct horse battery"),
]


def received(remote):
    prompts = [body["prompt"] for _, body in remote.requests if body]
    return "\n".join(
        p if isinstance(p, str) else b"".join(PIECES[n] for n in p).decode(errors="replace")
        for p in prompts
    )


@pytest.mark.slow
def test_a_record_is_sent_with_its_value_blanked(shop, remote):
    for path, record, secret in RECORDS:
        (shop / path).write_text(f"{record.replace('‸', secret)}\n{EXAMPLE}")
    with start(shop, remote.url) as editor:
        for path, _, _ in RECORDS:
            answers(editor, shop / path, (shop / path).read_text() + TYPED, manual=True)
    sent = received(remote)
    for _, record, secret in RECORDS:
        assert record.replace("‸", FILLER * len(secret)) in sent
        assert secret not in sent


def test_a_fallback_is_not_suggested_in_another_file(shop):
    typed = "const signingSecret = process.env.JWT_SECRET || "
    (shop / "old.js").write_text(f"{typed}'keyboard cat';\nconst port = process.env.PORT || 80;\n")
    with start(shop) as editor:
        assert answers(editor, shop / "a.js", "const port = process.env.PORT || ", manual=True)
        assert answers(editor, shop / "b.js", typed, manual=True) == []


def test_identifiers_and_sentences_are_sent_as_they_are(shop, remote):
    text = (
        "def convertIPv4MappedIPv6ToIPv4(address): ...\n"
        'MESSAGES = {"password": "Must be at least 8 characters"}\n'
    )
    with start(shop, remote.url) as editor:
        answers(editor, shop / "a.py", text + TYPED, manual=True)
    assert text in received(remote)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "before", "secret", "after"),
    [
        ("a.py", 'password = "', "zebra crossing", ""),
        ("a.js", "const key = env.JWT_SECRET || '", "zebra", "';\n"),
        ("a.yml", "- name: DB_PASSWORD\n  value: ", "zebra", "\n"),
        ("a.py", 'connect("postgres://me:', "7zebra", '")\n'),
    ],
)
def test_no_character_of_a_password_is_sent_while_it_is_typed(
    shop, remote, path, before, secret, after
):
    with start(shop, remote.url) as editor:
        uri = editor.open(shop / path, before + after)
        editor.suggest(uri, len(before), manual=True)
        for offset, key in enumerate(secret, len(before)):
            editor.replace(uri, offset, offset, key)
            editor.suggest(uri, offset + 1, manual=True)
    sent = received(remote)
    line = before.rpartition("\n")[2]
    assert line in sent
    assert line + secret[0] not in sent
