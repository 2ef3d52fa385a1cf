"""Detects data files: tables, logs, dumps, mail and shell histories.

They don't help completion, take several times their size in memory, and contain personal data.
"""

import csv
import re
from collections import Counter
from functools import cache
from posixpath import splitext

from pygments.lexers import get_all_lexers

# Data files are uniform, so only their beginning is examined.
SAMPLE_CHARS = 32_000
SAMPLE_LINES = 100
# The fewest rows that make a table or a log. Fewer lines can look alike by chance.
MIN_ROWS = 3
# The share of lines that must be alike. A table may have a title, and a log has tracebacks.
MIN_TABLE_SHARE = 0.8
MIN_LOG_SHARE = 0.4
# The fewest inserted rows that make a SQL file a dump. A migration may insert a few.
MIN_SQL_ROWS = 20
# A list of records has this many fields, each repeated this often. Configuration has fewer.
MIN_RECORD_FIELDS = 300
MIN_FIELD_REPEATS = 30
# Records count as personal data if at least one field in this many is an email address.
MAX_FIELDS_PER_EMAIL = 30


def has_data_name(name: str) -> bool:
    return bool(_DATA_NAME.search(name)) and not has_source_name(name)


def contains_data(name: str, text: str) -> bool:
    """Whether a file's content is data. Files with a source-code name never count as data."""
    if has_source_name(name):
        return False
    sample = text[:SAMPLE_CHARS]
    lines = [line for line in sample.split("\n") if line.strip()][:SAMPLE_LINES]
    if "JSON" in name.upper() or name.endswith(".ipynb"):
        lines = lines if _is_json_lines(lines) else []
    return (
        _is_table(lines)
        or _is_log(lines)
        or _is_json_lines(lines)
        or _is_mail(sample)
        or _is_list_of_records(sample)
        or _is_dump(text)
        or (name.endswith(".ipynb") and '"output_type"' in text)
    )


def has_source_name(name: str) -> bool:
    """Whether the name is that of source, a template or a document, which never count as data."""
    known = _source_names()
    return name in known or f"*{splitext(name)[1].lower()}" in known


@cache
def _source_names() -> frozenset[str]:
    """The file names, and patterns such as `*.py`, that Pygments knows as source code."""
    known = {name for _, _, names, _ in get_all_lexers(plugins=False) for name in names}
    ambiguous = {f"*.{suffix}" for suffix in _CODE_OR_DATA.split()}
    return frozenset((known - ambiguous) | {"*.m4", "*.mdx"})


def _is_table(lines: list[str]) -> bool:
    """Whether most lines have the same number of delimited cells, and don't look like code."""
    rows = [line for line in lines if not _STATEMENT.search(line)]
    for delimiter in ",;\t|" if len(rows) >= MIN_ROWS else "":
        try:
            widths = Counter(map(len, csv.reader(rows, delimiter=delimiter)))
        except csv.Error:
            continue
        width, count = widths.most_common(1)[0]
        if width > 1 and count >= max(MIN_ROWS, MIN_TABLE_SHARE * len(lines)):
            return True
    return False


def _is_log(lines: list[str]) -> bool:
    stamped = sum(1 for line in lines if _TIME_AT_START.match(line))
    return stamped >= max(MIN_ROWS, MIN_LOG_SHARE * len(lines))


def _is_json_lines(lines: list[str]) -> bool:
    records = sum(1 for line in lines if line.startswith('{"'))
    return records >= max(MIN_ROWS - 1, MIN_TABLE_SHARE * len(lines))


def _is_mail(sample: str) -> bool:
    head = sample.partition("\n\n")[0]
    return bool(_MAIL_START.match(head) and _SENDER.search(head) and _RECIPIENT.search(head))


def _is_list_of_records(sample: str) -> bool:
    """Whether JSON, YAML or XML text repeats a few field names many times, as records do."""
    fields = _FIELD.findall(sample)
    repeats = len(fields) / max(1, len(set(fields)))
    emails = len(set(_EMAIL.findall(sample)))
    if emails >= 2 and repeats >= 2 and emails * MAX_FIELDS_PER_EMAIL >= len(fields):
        return True
    is_long = len(fields) >= MIN_RECORD_FIELDS and repeats >= MIN_FIELD_REPEATS
    return is_long and bool(_LIST_START.match(sample))


def _is_dump(text: str) -> bool:
    """Whether SQL text is a database dump. A schema with no inserted rows counts as code."""
    if " FROM stdin;\n" in text:
        return True
    start = _INSERT.search(text) if "VALUES" in text or "values" in text else None
    if start is None:
        return False
    inserts = text[start.start() : start.start() + SAMPLE_CHARS]
    rows = _ROW.findall(inserts)
    is_personal = any(_EMAIL.search(row) for row in rows)
    is_exported = bool(rows and _DUMP_HEADER.search(text, 0, SAMPLE_CHARS))
    return len(rows) >= MIN_SQL_ROWS or is_personal or is_exported


_CODE_OR_DATA = """
    txt json jsonl ndjson geojson yaml yml xml sql log out data dat db ldif rss ttl pytb py3tb
    ipynb module lock man 1 2 3 4 5 6 7 8 9 sh-session shell-session weechatlog kmsg dmesg
"""
# Names of data files, also with rotation or backup suffixes, as in `app.log.1`, `users.csv.bak`.
_DATA_NAME = re.compile(
    r"""(?i: \.(?: [cpt]sv | tab | jsonl | ndjson | geojson | arff | dat | ldif | vcf | ics | har
                 | log | dump | dmp | db | sqlite3? | parquet | feather | avro | xlsx? | ods
                 | eml | emlx | mbox | mbx | msg | pst )
           (?: [.-][\d._T-]*\d | \.bak | \.old | ~ )* $
       | ^nohup\.out$ | ^mbox$ | [a-z]_history(?:\.txt)?$ | ^\.[\w-]*hist(?:ory|file)$ )""",
    re.VERBOSE,
)
_STATEMENT = re.compile(r"^[ \t#*-]|^//|[(){}\[\];\\]\s*$|[=<>]|^[\w.-]+: ")
_TIME_AT_START = re.compile(r"(?![ \t#-]|[\w.-]+ ?[:=] ).{0,50}?(?:\d\d:\d\d:\d\d|\b1\d{9}\b)")
_MAIL_START = re.compile(r"From \S+ |[A-Z][\w-]+: ")
_SENDER = re.compile(r"^From: .*@", re.MULTILINE)
_RECIPIENT = re.compile(r"^(?:To|Received|Date|Message-I[Dd]|Subject): ", re.MULTILINE)
_FIELD = re.compile(r'(?<=")\w++(?="\s?:)|(?<=<)\w++|(?<=[ \n])\w++(?=: |=")')
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@(?:[A-Za-z][\w-]*+\.)+[A-Za-z]{2,}\b(?!:)")
_LIST_START = re.compile(r"\s*(?:\{[^\[{]{0,500})?\[\s*\{|(?:---\s*)?- \w+:")
_INSERT = re.compile(r"^(?:INSERT|REPLACE) (?:\w+ ){0,2}INTO ", re.MULTILINE | re.IGNORECASE)
# A SQL row of two or more values, one a string. Lists of applied migrations have one per row.
_ROW = re.compile(r"\((?=[^()\n]{0,200}')\s*(?:-?[\d.]+|N?'[^'\n]{0,200}'|NULL)\s*,[^\n)]{0,2000}")
_DUMP_HEADER = re.compile(r"^-- .{0,40}\bdump\b|^PRAGMA foreign_keys=OFF;", re.M | re.I)
