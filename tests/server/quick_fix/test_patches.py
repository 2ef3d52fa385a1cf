"""A past commit is written as a diff, and `‸` marks the line that the user asks about."""

import random
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repofill.quick_fix.finding import find_fixes
from repofill.quick_fix.patches import MAX_PATCHES, history_patches
from repofill.quick_fix.retrieval import RETRIEVED, RetrievedFix, best_example
from repofill.rewrite.patterns.target import Target
from repofill_index.history.comments import without_comments
from repofill_index.history.hunks import small_hunks
from repofill_index.history.mining import PastFix
from tests.support.history import FIXED_ORDERS, NAMES, ORDERS, commit, commit_missing_await, mined


def learn(root, past, suffix):
    lines = dedent(past).strip("\n").split("\n")
    for dropped in "+-":
        text = "".join(f"{line[1:]}\n" for line in lines if not line.startswith(dropped))
        commit(root, {f"past.{suffix}": text})
    return mined(root)


def fixed(history, code, suffix="py"):
    """The code after the first patch, or None if there is none."""
    line, text = code[: code.index("‸")].count("\n") + 1, code.replace("‸", "")
    patches = find_fixes(history, NAMES, Target(f"new.{suffix}", text, line, line)).patches
    return patches[0].edit.applied_to(text) if patches else None


NULL_CHECK = """
     def name_of(store, key):
         user = store.lookup(key)
    +    if user is None:
    +        return None
         return user.name
"""
JAVA_IMPORT = " import x.Charsets;\n"
TIMEOUT = """
     def ping(host, limit):
    -    return connect(host)
    +    return connect(host, timeout=limit)
"""
HAS_KEY = "-found = table.has_key(key)\n+found = key in table"

# The past commit, a file type, the code at hand, and what it becomes.
FIXES = {
    "a missing await": (
        " async def a(uid):\n-    user = fetch_user(uid)\n+    user = await fetch_user(uid)",
        "py",
        "async def b(order):\n    log(order)\n    owner = fetch_user(order.owner_id)‸\n",
        "async def b(order):\n    log(order)\n    owner = await fetch_user(order.owner_id)\n",
    ),
    "a renamed method, at each use in the line": (
        " def a(db, sql):\n-    rows = db.fetch_rows(sql)\n+    rows = db.fetch_all(sql)",
        "py",
        "def b(self):\n    both = self.conn.fetch_rows(A) + self.conn.fetch_rows(B)‸\n",
        "def b(self):\n    both = self.conn.fetch_all(A) + self.conn.fetch_all(B)\n",
    ),
    "a renamed function, in a statement of another shape": (
        " def a(text):\n-    data = parse_json(text)\n+    data = decode_json(text)",
        "py",
        "def b(reply):\n    return parse_json(reply.body)‸\n",
        "def b(reply):\n    return decode_json(reply.body)\n",
    ),
    "a comparison with None": (
        " def a(user):\n-    if user == None:\n+    if user is None:\n         return 0",
        "py",
        "def b(order):\n    if order == None:‸\n        raise KeyError\n",
        "def b(order):\n    if order is None:\n        raise KeyError\n",
    ),
    "one too many": (
        " def a(items):\n-    for i in range(len(items) + 1):\n+    for i in range(len(items)):\n"
        "         show(items[i])",
        "py",
        "def b(rows):\n    for n in range(len(rows) + 1):‸\n        yield rows[n]\n",
        "def b(rows):\n    for n in range(len(rows)):\n        yield rows[n]\n",
    ),
    "a missing argument": (
        ' def a(path):\n-    with open(path) as f:\n+    with open(path, encoding="utf-8") as f:\n'
        "         return f.read()",
        "py",
        "def b(name):\n    with open(name) as source:‸\n        parse(source)\n",
        'def b(name):\n    with open(name, encoding="utf-8") as source:\n        parse(source)\n',
    ),
    "a default for a missing key": (
        ' def a(config):\n-    port = config["port"]\n+    port = config.get("port", 0)',
        "py",
        'def b(options):\n    number = options["port"]‸\n    return number\n',
        'def b(options):\n    number = options.get("port", 0)\n    return number\n',
    ),
    "a null check, deeper and in tabs": (
        NULL_CHECK,
        "py",
        "class A:\n\tdef b(self, n):\n\t\tpet = self.db.lookup(n)\n\t\treturn pet.name‸\n",
        "class A:\n\tdef b(self, n):\n\t\tpet = self.db.lookup(n)\n\t\tif pet is None:\n"
        "\t\t\treturn None\n\t\treturn pet.name\n",
    ),
    "a null check, asked for above it and before another member": (
        NULL_CHECK,
        "py",
        "def b(db, n):\n  pet = db.lookup(n)‸\n  return pet.age",
        "def b(db, n):\n  pet = db.lookup(n)\n  if pet is None:\n    return None\n  return pet.age",
    ),
    "a guard around a line": (
        " def a(file):\n-    file.close()\n+    if file:\n+        file.close()\n     done()",
        "py",
        "def b(link):\n  link.close()‸\n",
        "def b(link):\n  if link:\n    link.close()\n",
    ),
    "a variable that only the surroundings name": (
        TIMEOUT,
        "py",
        "def probe(address, seconds):\n    return connect(address)‸\n",
        "def probe(address, seconds):\n    return connect(address, timeout=seconds)\n",
    ),
    "a variable inside a string": (
        ' def a(key):\n-    raise KeyError("missing")\n+    raise KeyError(f"missing {key}")',
        "py",
        'def a(name):\n    raise KeyError("missing")‸\n',
        'def a(name):\n    raise KeyError(f"missing {name}")\n',
    ),
    "a line left over from debugging": (
        " def a(cart):\n-    breakpoint()\n     return cart.total",
        "py",
        "def b(bill):\n    breakpoint()‸\n    return bill.total\n",
        "def b(bill):\n    return bill.total\n",
    ),
    "strings compared by identity": (
        " class A {\n   boolean f(String name, String other) {\n-    return name == other;\n"
        "+    return name.equals(other);\n   }\n }",
        "java",
        "class B {\n  boolean g(String x, String y) {\n    return x == y;‸\n  }\n}\n",
        "class B {\n  boolean g(String x, String y) {\n    return x.equals(y);\n  }\n}\n",
    ),
    "an expression that moves": (
        " class A {\n   void f() {\n-    assertEquals(0, list.size());\n"
        "+    assertTrue(list.isEmpty());\n   }\n }",
        "java",
        "class B {\n  void g() {\n    assertEquals(0, shop.items(3).size());‸\n  }\n}\n",
        "class B {\n  void g() {\n    assertTrue(shop.items(3).isEmpty());\n  }\n}\n",
    ),
    "a missing radix": (
        " function a(text) {\n-  const n = parseInt(text);\n+  const n = parseInt(text, 10);\n }",
        "js",
        "function b(field) {\n  const age = parseInt(field.value);‸\n  return age;\n}\n",
        "function b(field) {\n  const age = parseInt(field.value, 10);\n  return age;\n}\n",
    ),
    "optional chaining": (
        " function a(user) {\n-  return user.profile.name;\n+  return user.profile?.name;\n }",
        "ts",
        "function b(owner) {\n  return owner.profile.name;‸\n}\n",
        "function b(owner) {\n  return owner.profile?.name;\n}\n",
    ),
    "an unchecked allocation": (
        " int a(int n) {\n   char *text = malloc(n);\n+  if (text == NULL)\n+    return -1;\n"
        "   text[0] = 0;\n }",
        "c",
        "int b(int size) {\n\tchar *name = malloc(size);‸\n\tname[0] = 0;\n}\n",
        "int b(int size) {\n\tchar *name = malloc(size);\n\tif (name == NULL)\n\t\treturn -1;\n"
        "\tname[0] = 0;\n}\n",
    ),
    "a name that Java imports": (
        f"{JAVA_IMPORT} class A {{\n-  byte[] a = s.getBytes();\n"
        "+  byte[] a = s.getBytes(Charsets.UTF_8);\n }",
        "java",
        "import x.Charsets;\nclass B {\n  byte[] b = t.getBytes();‸\n}\n",
        "import x.Charsets;\nclass B {\n  byte[] b = t.getBytes(Charsets.UTF_8);\n}\n",
    ),
    "an argument that was a field": (
        " def a(self):\n-    return open(self.path)\n+    return open(self.path, newline='')",
        "py",
        "def b(name):\n    return open(name)‸\n",
        "def b(name):\n    return open(name, newline='')\n",
    ),
    "a mutable default": (
        " import os\n-def add(item, bucket=[]):\n+def add(item, bucket=None):\n"
        "+    if bucket is None:\n+        bucket = []\n     bucket.append(item)",
        "py",
        "def tag(name, tags=[]):‸\n    tags.append(name)\n",
        "def tag(name, tags=None):\n    if tags is None:\n        tags = []\n"
        "    tags.append(name)\n",
    ),
    "a lock that is never released": (
        " def a(self):\n     self.lock.acquire()\n+    self.lock.release()\n     return 1",
        "py",
        "def b(pool):\n    pool.lock.acquire()‸\n    return 2\n",
        "def b(pool):\n    pool.lock.acquire()\n    pool.lock.release()\n    return 2\n",
    ),
    "a long string, wherever it is": (
        "-URL = 'http://example.org/api'\n+URL = 'https://example.org/api'",
        "py",
        "ping('http://example.org/api')‸\n",
        "ping('https://example.org/api')\n",
    ),
    "a fix without its comment": (
        "-rows = db.fetch_rows(sql)\n+rows = db.fetch_all(sql)  # see bug 12",
        "py",
        "found = link.fetch_rows(query)‸\n",
        "found = link.fetch_all(query)\n",
    ),
    "another object's method, where the file defines one of that name": (
        "-rows = db.fetch_rows(sql)\n+rows = db.fetch_all(sql)",
        "py",
        "class A:\n  def fetch_rows(self, link, q):\n    rows = link.fetch_rows(q)‸\n",
        "class A:\n  def fetch_rows(self, link, q):\n    rows = link.fetch_all(q)\n",
    ),
    "a call that is split into lines": (
        " function a(x) {\n-  send(x, 1);\n+  sendAll(\n+    x, 1\n+  );\n }",
        "js",
        "function b(y) {\n  send(y, 1);‸\n}\n",
        "function b(y) {\n  sendAll(\n    y, 1\n  );\n}\n",
    ),
    "a call that is joined into one line": (
        "-rows = load_rows(key,\n-                 limit)\n+rows = load_list(key, limit)",
        "py",
        "found = load_rows(name,‸\n                  size)\n",
        "found = load_list(name, size)\n",
    ),
    "two statements that become one": (
        " def a(x):\n-    rows = load_rows(x)\n-    return list(rows)\n+    return load_list(x)",
        "py",
        "def b(y):\n    found = load_rows(y)‸\n    return list(found)\n",
        "def b(y):\n    return load_list(y)\n",
    ),
    "a column in SQL": (
        "-SELECT ifnull(name, '') FROM users;\n+SELECT coalesce(name, '') FROM users;",
        "sql",
        "SELECT ifnull(title, '-- none') FROM books;‸\n",
        "SELECT coalesce(title, '-- none') FROM books;\n",
    ),
    "brackets around an operand that binds more loosely": (
        HAS_KEY,
        "py",
        "hit = cache.has_key(a or b)‸\n",
        "hit = (a or b) in cache\n",
    ),
    "brackets around a result that binds more loosely": (
        HAS_KEY,
        "py",
        "miss = cache.has_key(n) == False‸\n",
        "miss = (n in cache) == False\n",
    ),
    "no brackets where precedence needs none": (
        HAS_KEY,
        "py",
        "miss = ready and not cache.has_key(n + 1)‸\n",
        "miss = ready and not n + 1 in cache\n",
    ),
    "brackets around a new receiver": (
        " function a(x) {\n-  return lengthOf(x);\n+  return x.length;\n }",
        "js",
        "function b(p, q) {\n  return lengthOf(p + q);‸\n}\n",
        "function b(p, q) {\n  return (p + q).length;\n}\n",
    ),
    "a call on one line, where the example's had several": (
        " def a(app):\n-    raise RuntimeError(\n+    raise ContextError(\n"
        '         "No application."\n     )',
        "py",
        'def b():\n    raise RuntimeError("Too late.")‸\n',
        'def b():\n    raise ContextError("Too late.")\n',
    ),
    "a variable that is another language's keyword": (
        " def a(path):\n-    return load(path)\n+    return load(path, str(path))",
        "py",
        "def b(default):\n    return load(default)‸\n",
        "def b(default):\n    return load(default, str(default))\n",
    ),
    "the line below a docstring": (
        ' def a(db):\n     """Reads.\n \n     All.\n     """\n-    db.read(1)\n+    db.read(1, 2)',
        "py",
        "def b(link):\n    link.read(1)‸\n",
        "def b(link):\n    link.read(1, 2)\n",
    ),
    "a modifier at the start of a line": (
        " class A {\n-  static Log log = Logs.open();\n+  final static Log log = Logs.open();\n }",
        "java",
        "class B {\n  static Log out = Logs.open();‸\n}\n",
        "class B {\n  final static Log out = Logs.open();\n}\n",
    ),
    "a macro's arguments": (
        " fn a() {\n-    assert_eq!(rows.len(), 0);\n+    assert!(rows.is_empty());\n }",
        "rs",
        "fn b() {\n    assert_eq!(shop.items(3).len(), 0);‸\n}\n",
        "fn b() {\n    assert!(shop.items(3).is_empty());\n}\n",
    ),
    "a language without a grammar": (
        " function a(rows)\n-  return table.getn(rows)\n+  return rawlen(rows)\n end",
        "lua",
        "function b(shop)\n  local n = table.getn(shop.items[1])‸\nend\n",
        "function b(shop)\n  local n = rawlen(shop.items[1])\nend\n",
    ),
    "a predicate in Ruby": (
        " def a(path)\n-  File.exists?(path)\n+  File.exist?(path)\n end",
        "rb",
        "def b(name)\n  File.exists?(name)‸\nend\n",
        "def b(name)\n  File.exist?(name)\nend\n",
    ),
}

REFUSALS = {
    "another call": (FIXES["a missing await"][0], "def b(x):\n    size = len(x)‸\n"),
    "another comparison": (FIXES["a comparison with None"][0], "if total == 5:‸\n    pass\n"),
    "a comparison of variables": (FIXES["a comparison with None"][0], "if a == b:‸\n    pass\n"),
    "a function that never gave None": (
        NULL_CHECK,
        "def b(db, n):\n    pet = db.create(n)\n    return pet.age‸\n",
    ),
    "a check that is there in another form": (
        NULL_CHECK,
        "def b(db, n):\n    pet = db.lookup(n)‸\n    if pet is None:\n        raise KeyError\n",
    ),
    "an argument that is there with another value": (
        FIXES["a missing argument"][0],
        'with open(name, encoding="ascii") as f:‸\n    pass\n',
    ),
    "a variable of another function": (
        TIMEOUT,
        "def a(limit):\n    pass\n\n\ndef b():\n    host = find()\n    return connect(host)‸\n",
    ),
    "a constant of the other file": (
        " LIMIT = 3\n def a(host):\n-    return connect(host)\n+    return connect(host, LIMIT)",
        "def b(server):\n    return connect(server)‸\n",
    ),
    "a module that isn't imported": (
        " import shlex\n def a(line):\n-    run(line)\n+    run(shlex.quote(line))",
        "def b(text):\n    run(text)‸\n",
    ),
    "two variables where there was one": (
        " def a(n):\n-    n = n + step()\n+    n += step()",
        "def b(x, y):\n    x = y + step()‸\n",
    ),
    "a patch that would not parse": (
        " def a(x):\n-    old_check(x)\n+    assert check(x)",
        "def b(y):\n    return old_check(y)‸\n",
    ),
    "a block that would be left empty": (
        FIXES["a line left over from debugging"][0],
        "def b(bill):\n    if bill:\n        breakpoint()‸\n    return bill.total\n",
    ),
    "a function that can't await": (
        FIXES["a missing await"][0],
        "def b(key):\n    owner = fetch_user(key)‸\n",
    ),
    "another module's function": (
        "-data = yaml.load(file)\n+data = yaml.safe_load(file)",
        "import json\ndata = json.load(file)‸\n",
    ),
    "a variable, where it was a module": (
        " import requests\n-reply = requests.get(url)\n+reply = requests.get(url, timeout=9)",
        "reply = cache.get(url)‸\n",
    ),
    "the same number in another part": ("-RETRIES = 3\n+RETRIES = 5", "assert len(rgb) == 3‸\n"),
    "arguments that are in order": (
        "-copy(dst, src)\n+copy(src, dst)",
        "log(1)\ncopy(src, dst)‸\n",
    ),
    "arguments that are in the order of their parameters": (
        " def a(src, dst):\n-    copy(dst, src)\n+    copy(src, dst)",
        "def b(old, new):\n    copy(old, new)‸\n",
    ),
    "a constant that comes first already": (
        "-assert_equal(reply.code, 200)\n+assert_equal(200, reply.code)",
        "assert_equal(404, page.status)‸\n",
    ),
    "the place of a docstring": (
        FIXES["a mutable default"][0],
        'def tag(name, tags=[]):‸\n    """Tags."""\n    tags.append(name)\n',
    ),
    "a variable that is checked in another way": (
        NULL_CHECK,
        "def b(db, n):\n    pet = db.lookup(n)‸\n    assert pet\n    return pet.age\n",
    ),
    "a lock that is released further down": (
        FIXES["a lock that is never released"][0],
        "def b(pool):\n    pool.lock.acquire()‸\n"
        + "    work()\n" * 6
        + "    pool.lock.release()\n",
    ),
    "a member of what would be awaited": (
        FIXES["a missing await"][0],
        "async def b(key):\n    name = fetch_user(key).name‸\n",
    ),
    "a call that is passed on": (
        FIXES["a missing await"][0],
        "async def b(key):\n    task = create_task(fetch_user(key))‸\n",
    ),
    "a call that is awaited later": (
        FIXES["a missing await"][0],
        "async def b(key):\n    task = fetch_user(key)‸\n    return await task\n",
    ),
    "a call with more arguments": (
        FIXES["a missing argument"][0],
        'with open(name, "rb") as f:‸\n    pass\n',
    ),
    "a bound that makes up for its comparison": (
        "-while i <= len(items):\n+while i < len(items):\n     step()",
        "while n <= len(rows) - 1:‸\n    step()\n",
    ),
    "a method of a class that this file defines": (
        FIXES["a renamed method, at each use in the line"][0],
        "class Sheet:\n    def fetch_rows(self, n):\n        pass\n\n\n"
        "def b(sheet: Sheet, n):\n    rows = sheet.fetch_rows(n)‸\n",
    ),
    "a method of the class around the line": (
        FIXES["a renamed method, at each use in the line"][0],
        "class Sheet:\n    def fetch_rows(self, n):\n        rows = self.fetch_rows(n)‸\n",
    ),
    "words in a comment": (
        FIXES["a renamed method, at each use in the line"][0],
        "def b(db, sql):\n    # rows = db.fetch_rows(sql)‸\n    pass\n",
    ),
    "words in a docstring": (
        FIXES["a missing await"][0],
        'def b(uid):\n    """Like\n    user = fetch_user(uid)‸\n    """\n',
    ),
}


@pytest.mark.parametrize("name", FIXES)
def test_a_fix_is_carried_over_once(tmp_path, name):
    past, suffix, code, becomes = FIXES[name]
    history = learn(tmp_path, past, suffix)
    assert fixed(history, code, suffix) == becomes
    lines = becomes.split("\n")
    for number, line in enumerate(lines):
        marked = [*lines[:number], f"{line}‸", *lines[number + 1 :]]
        assert fixed(history, "\n".join(marked), suffix) is None


def commented(code, suffix, seed):
    """The code with comments wherever its language allows them, and those comments."""
    draw, comments = random.Random(seed), []
    mark = {"py": "#", "rb": "#", "sql": "--", "lua": "--"}.get(suffix, "//")

    def comment(is_block):
        words = draw.choice(["noqa", "it's (so", 'say "await', "x = fetch_user(x);", "async {"])
        text = f"{len(comments)}. {words}"
        comments.append(f"/* {text}{draw.choice([' ', chr(10)])}*/" if is_block else mark + text)
        return comments[-1]

    def maybe(is_block, before="", after=""):
        is_allowed = suffix not in ("py", "rb", "lua") or not is_block
        return before + comment(is_block) + after if is_allowed and draw.random() < 0.4 else ""

    lines = []
    for line in code.removesuffix("\n").split("\n"):
        margin = line.removesuffix(line.lstrip())
        head, *others = line.lstrip().split(", ")
        inside = head + "".join(f",{maybe(True, ' ')} {other}" for other in others)
        lines.append(
            maybe(draw.random() < 0.5, margin, "\n")
            + margin
            + maybe(True, after=" ")
            + inside
            + maybe(draw.random() < 0.3, draw.choice([" ", "  ", "\t"]))
        )
    return "\n".join(lines) + "\n" * code.endswith("\n"), comments


@pytest.mark.slow
@pytest.mark.parametrize("name", FIXES)
def test_comments_change_no_fix_and_all_survive_it(tmp_path, name):
    past, suffix, code, becomes = FIXES[name]
    history = learn(tmp_path, past, suffix)
    for seed in range(25):
        text, comments = commented(code, suffix, seed)
        result = fixed(history, text, suffix)
        assert result and without_comments(f"a.{suffix}", result) == becomes, text
        assert [result.count(comment) for comment in comments] == [1] * len(comments), text
        assert fixed(history, commented(f"‸{becomes}", suffix, seed)[0], suffix) is None


# A name in `FIXES`, code with comments, and where they end up.
PLACEMENTS = [
    (
        "a missing await",
        "async def b(k):  \n\tx  =  fetch_user( '#' )‸\t # noqa  \n",
        "async def b(k):  \n\tx  =  await fetch_user( '#' )\t # noqa  \n",
    ),
    (
        "a line left over from debugging",
        "def b(bill):\n    breakpoint()‸  # why?\n    return bill.total\n",
        "def b(bill):\n    # why?\n    return bill.total\n",
    ),
    (
        "a null check, deeper and in tabs",
        "def b(db, n):\n  pet = db.lookup(n) # a\n  # b\n  return pet.name‸\n",
        "def b(db, n):\n  pet = db.lookup(n) # a\n  if pet is None:\n    return None\n"
        "  # b\n  return pet.name\n",
    ),
    (
        "a guard around a line",
        "def b(link):\n  link.close()‸  # a\n",
        "def b(link):\n  if link:\n    link.close()  # a\n",
    ),
    (
        "a mutable default",
        "def tag(name, tags=[]):‸  # a\n    tags.append(name)\n",
        "def tag(name, tags=None):  # a\n    if tags is None:\n        tags = []\n"
        "    tags.append(name)\n",
    ),
    (
        "a call that is joined into one line",
        "found = load_rows(name,‸  # a\n  # b\n  size)   # c\n",
        "# a\n  # b\nfound = load_list(name, size)   # c\n",
    ),
    (
        "two statements that become one",
        "def b(y):\n    found = load_rows(y)‸  # a\n    # b\n    return list(found)   # c\n",
        "def b(y):\n    return load_list(y)  # a\n    # b\n    # c\n",
    ),
    (
        "a call that is split into lines",
        "function b(y) {\n  send(y, /* times */ 1);‸ // a\n}\n",
        "function b(y) {\n  sendAll(\n    y, /* times */ 1 // a\n  );\n}\n",
    ),
    (
        "a missing radix",
        "const age = /* a */ parseInt(text /* b */);‸ // c\n",
        "const age = /* a */ parseInt(text /* b */, 10); // c\n",
    ),
    (
        "one too many",
        "def b(rows):\n    for n in range(len(rows) + 1):‸   \n        yield rows[n]\n",
        "def b(rows):\n    for n in range(len(rows)):   \n        yield rows[n]\n",
    ),
]


@pytest.mark.parametrize(("name", "code", "becomes"), PLACEMENTS)
def test_comments_and_spacing_stay_with_their_code(tmp_path, name, code, becomes):
    past, suffix, *_ = FIXES[name]
    assert fixed(learn(tmp_path, past, suffix), code, suffix) == becomes


def test_the_past_commit_s_comments_are_neither_needed_nor_copied(tmp_path):
    past = """
         int a(int n) {
           char *text = malloc(/* bytes */ n); // was calloc
           // Now fill it.
        +  /* Seen in
        +     production. */
        +  if (text == /* sic */ NULL) // bug 12
        +    // The caller retries.
        +    return -1;
           text[0] = 0;
         }
    """
    _, suffix, code, becomes = FIXES["an unchecked allocation"]
    assert fixed(learn(tmp_path, past, suffix), code, suffix) == becomes


@pytest.mark.parametrize("name", REFUSALS)
def test_nothing_is_offered_for(tmp_path, name):
    past, code = REFUSALS[name]
    history = learn(tmp_path, past, "py")
    assert history.status.fixes
    assert fixed(history, code) is None


@pytest.mark.parametrize(
    ("suffix", "past", "name"),
    [
        ("lua", " local limit = 3\n\n\n-connect(host)\n+connect(host, limit)", "local limit = 9"),
        ("c", " #define MAX 3\n-int a = connect(0);\n+int a = connect(0, MAX);", "#define MAX 9"),
    ],
)
def test_a_name_of_the_past_file_has_to_be_in_this_one(tmp_path, suffix, past, name):
    history, line = learn(tmp_path, past, suffix), past.split("\n")[-2][1:]
    assert fixed(history, f"{name}\n{line}‸\n", suffix)
    assert fixed(history, f"{line}‸\n", suffix) is None


def test_a_fix_is_found_behind_many_later_changes(tmp_path):
    commit_missing_await(tmp_path)
    for name in ("warn", "warning"):
        commit(tmp_path, {"jobs.py": f'logger.{name}("job %s is late", job.id)\n'})
    for version in range(12):
        lines = "".join(f"record{n} = client.load{n}(number, {version})\n" for n in range(12))
        commit(tmp_path, {"noise.py": lines})
    history = mined(tmp_path)
    assert history.status.fixes > RETRIEVED
    assert fixed(history, ORDERS.replace("(number)", "(number)‸")) == FIXED_ORDERS
    assert fixed(history, 'log.warn("disk full")‸\n') == 'log.warning("disk full")\n'


def test_an_edit_that_was_made_often_needs_no_name_in_common(tmp_path):
    past = "".join(f"    string {name}(string key);\n\n" for name in "ABCDEF")
    commit(tmp_path, {"a.cs": f"interface I {{\n{past}}}\n"})
    code = "interface J {\n    void Put(string text);‸\n}\n"
    for count in (1, 6):
        edited = past.replace("(string ", "(string? ", count)
        commit(tmp_path, {"a.cs": f"interface I {{\n{edited}}}\n"})
        assert bool(fixed(mined(tmp_path), code, "cs")) == (count > 1)


def test_a_diagnostic_chooses_between_two_fixes_for_the_same_code(tmp_path):
    commit(tmp_path, {"a.py": "page = download(url)\n", "b.py": "page = download(url)\n"})
    commit(tmp_path, {"a.py": "page = download(url, 30)\n"}, "Add a timeout")
    commit(tmp_path, {"b.py": "page = download(url, True)\n"}, "Verify the certificate")
    history = mined(tmp_path)
    for message, subject in [("missing timeout", "Add"), ("certificate not verified", "Verify")]:
        target = Target("c.py", "data = download(link)\n", 1, 1, message)
        assert find_fixes(history, NAMES, target).patches[0].fix.subject.startswith(subject)


def test_await_goes_only_into_an_async_function(tmp_path):
    history = learn(tmp_path, "-const user = load(id);\n+const user = await load(id);", "js")
    code = "function b(key) {\n  const pet = load(key);‸\n}\n"
    assert fixed(history, f"async {code}", "js") and not fixed(history, code, "js")


def test_each_mistake_in_a_long_selection_gets_its_patch(tmp_path):
    commit_missing_await(tmp_path)
    lines = "".join(f"    order{n} = client.fetch_record(number)\n" for n in range(19))
    target = Target("new.py", f"async def total(client, number):\n{lines}", 1, 20)
    assert len(find_fixes(mined(tmp_path), NAMES, target).patches) == MAX_PATCHES


def test_a_fix_stays_within_its_language(tmp_path):
    commit_missing_await(tmp_path)
    history, code = mined(tmp_path), ORDERS.replace("(number)", "(number)‸")
    assert fixed(history, code) and not fixed(history, code, "rb")


PIECES = [
    "a",
    "b.c",
    "f(",
    ")",
    "[",
    "]",
    "{",
    "}",
    " ",
    ", ",
    "\n",
    "\n  ",
    "'",
    "==",
    "None",
    "#",
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=400, deadline=None)
@given(st.sampled_from(["a.txt", "a.py", "a.rs"]), SOUP, SOUP, SOUP, SOUP, SOUP)
def test_any_text_can_be_matched_against_any_fix(path, head, before, after, tail, other):
    old, new = head + before + tail, head + after + tail
    for hunk in small_hunks(path, old, new):
        precedents = [RetrievedFix(PastFix("0" * 40, "", path, hunk, "", ()), 0, 0, True, True)]
        for text in (old, other + before, before + other):
            targets = (Target(path, text, line, line) for line in range(1, text.count("\n") + 2))
            for target in (each for each in targets if each.is_fixable):
                best_example(target, precedents)
                for patch in history_patches(target, precedents):
                    assert patch.edit.applied_to(text).split() != text.split()
