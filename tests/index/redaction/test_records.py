"""Credentials that only their record gives away, and the text that must stay.

Each line of `records.txt` is a path and a text, with `⏎` for a line break and `«»` around exactly
what is blanked. The credentials are made up, and the lines are model-labelled.
"""

import random
import re
from pathlib import Path

import pytest

from repofill_index.redaction.secrets import FILLER, redact, redact_edited, unfinished_credential

RECORDS = Path(__file__).with_name("records.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("record", RECORDS)
def test_exactly_the_credential_is_blanked(record, line_end):
    path, marked = record.replace("⏎", line_end).split(" ", 1)
    expected = re.sub("«(.*?)»", lambda secret: FILLER * len(secret[1]), marked)
    assert redact(re.sub("[«»]", "", marked), path) == expected


def test_a_record_is_judged_alike_wherever_it_stands():
    padding = "total = price * count\n" * 100
    for record in RECORDS:
        path, text = re.sub("[«»]", "", record).replace("⏎", "\n").split(" ", 1)
        expected = f"{padding}\n{redact(text, path)}\n\n{padding}"
        assert redact(f"{padding}\n{text}\n\n{padding}", path) == expected


@pytest.mark.parametrize(
    ("path", "before", "typed"),
    [
        ("a.py", 'password = "', "c"),
        ("a.py", 'password = "', "Your password "),
        ("a.js", "const key = env.JWT_SECRET || '", "k"),
        ("a.yml", "- name: DB_PASSWORD\n  value: ", "s"),
        ("a.sh", "curl -u me:", "t"),
        ("a.py", 'token = "', "a1"),
    ],
)
def test_a_value_is_a_credential_from_its_first_character(path, before, typed):
    text = before + typed
    assert unfinished_credential(text, path, len(text)) == (len(before), len(text))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'password = os.environ["DB_'),
        ("a.py", "password = read_"),
        ("a.py", 'token = "ident'),
        ("a.yml", "password: ${DB_"),
    ],
)
def test_a_reference_can_be_typed(path, text):
    assert unfinished_credential(text, path, len(text)) is None


@pytest.mark.slow
@pytest.mark.parametrize("path", ["a.py", "a.yml", "a.sh"])
def test_judging_only_near_an_edit_gives_what_judging_it_all_does(path):
    chance = random.Random(path)
    records = [re.sub("[«»]", "", each).replace("⏎", "\n").split(" ", 1)[1] for each in RECORDS]
    key_line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
    pieces = [*records, *"\"'\n=:" * 40, *["x = 1\n" * 300, "aB3" * 2_000, key_line * 60] * 10]
    pieces += ["-----BEGIN " + "PRIVATE KEY-----\n"] * 3
    text = shown = ""
    for _ in range(150):
        start = chance.randint(0, len(text))
        removed = chance.choice([0, 0, 1, 30, len(text) // 4 * (len(text) > 20_000)])
        edited = text[:start] + chance.choice(pieces) + text[start + removed :]
        text, shown = edited, redact_edited(edited, path, text, shown)
        assert shown == redact(text, path)
