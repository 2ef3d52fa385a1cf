import json

import pytest

from repofill_index.files.policy import Policy, Use

PEOPLE = [{"id": n, "name": f"Kim Lee{n}", "email": f"kim{n}@example.com"} for n in range(4)]
ROWS = "".join(f"{n};Kim Lee;12 Elm Road;2024-01-0{n}\n" for n in range(1, 6))
SCHEMA = "CREATE TABLE users (\n  id int,\n  name text\n);\n"

DATA = {
    "customers.CSV": "",
    "app.log.2024-01-01": "",
    "fish_history": "",
    "ConsoleHost_history.txt": "",
    "events.jsonl": "",
    "export.txt": f"Customers\n\nid;name;street;since\n{ROWS}",
    "people": ROWS.replace(";", "\t"),
    "server.out": "2024-01-01 10:00:00,123 INFO Kim signed in\n  at main\n" * 5,
    "access": '10.0.0.1 - kim [01/Jan/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 12\n' * 5,
    "commands": ": 1700000000:0;ls -l\n" * 5,
    "1700000000.M1.host": "Return-Path: <a@b.org>\nFrom: Kim <a@b.org>\nTo: c@d.org\n\nHello\n",
    "users.json": json.dumps(PEOPLE, indent=2),
    "lines.json": "\n".join(json.dumps({"id": n, "name": "Kim"}) for n in range(5)),
    "orders.json": json.dumps({"orders": [{"id": n, "to": "Kim"} for n in range(500)]}),
    "users.yml": "".join(f"- name: {p['name']}\n  email: {p['email']}\n" for p in PEOPLE),
    "users.xml": "".join(f"<user><mail>{p['email']}</mail></user>\n" for p in PEOPLE),
    "pg.sql": f"{SCHEMA}COPY public.users (id, name) FROM stdin;\n1\tKim\n\\.\n",
    "my.sql": f"-- MySQL dump 10.13\n{SCHEMA}INSERT INTO `users` VALUES (1,'Kim');\n",
    "rows.sql": SCHEMA + "INSERT INTO users VALUES (1, 'Kim');\n" * 30,
    "few.sql": "INSERT INTO users (id, email) VALUES (1, 'kim@example.com');\n",
    "run.ipynb": json.dumps({"cells": [{"outputs": [{"output_type": "stream"}]}]}, indent=1),
}
CODE = {
    "table.py": f"ROWS = '''\n{ROWS * 9}'''\n",
    "order_history.py": "",
    "HISTORY.txt": "1.1 (2024-02-01)\n- Faster, and smaller.\n\n1.0 (2024-01-01)\n- First.\n",
    "table.md": "| a | b |\n" * 9,
    "game.unheardof": "fn main() {\n  move(1, 2);\n  move(3, 4);\n  move(5, 6);\n}\n",
    "requirements.txt": "click>=8,<9\nrich>=13,<14\nnumpy>=1,<3\n",
    "CMakeLists.txt": "set(A a;b)\n" * 5,
    "package.json": json.dumps({"author": "a@b.org", "dependencies": {"a": "1", "b": "2"}}),
    "compose.yml": "services:\n  db:\n    ports: 1,2\n  web:\n    ports: 3,4\n",
    "migration.sql": f"{SCHEMA}INSERT INTO roles VALUES (1, 'admin'), (2, 'guest');\n",
    "structure.sql": f"-- PostgreSQL database dump\n{SCHEMA}INSERT INTO versions VALUES ('1');\n",
    "welcome.txt": "Hello, {{ name }}\n\nWelcome, and thank you.\n\nRegards, us\nThe shop\n",
}


@pytest.mark.parametrize("name", DATA)
def test_data_is_neither_indexed_nor_sent(tmp_path, name):
    policy = Policy(tmp_path)
    refusals = [policy.reason_against(use, name, text=DATA[name]) for use in Use]
    assert [refusal and refusal.reason for refusal in refusals] == ["data", None, "data"]


@pytest.mark.parametrize("name", CODE)
def test_source_settings_schemas_and_docs_count(tmp_path, name):
    assert Policy(tmp_path).reason_against(Use.INDEX, name, text=CODE[name]) is None
