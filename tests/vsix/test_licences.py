"""The notices of a package, from wheels' metadata as pip installs it."""

import json

import pytest

from vsix.components import from_pypi
from vsix.licences import notices

STANDARD = {"MIT": "The terms of MIT.", "Apache-2.0": "The terms of Apache.", "ISC": "Of ISC."}


def install(site_packages, name, metadata, files=None):
    folder = f"{name}-1.0.dist-info"
    files = {"METADATA": f"Name: {name}\nVersion: 1.0\n{metadata}\n", **(files or {})}
    files["RECORD"] = "".join(f"{folder}/{path},,\n" for path in files)
    for path, text in files.items():
        (site_packages / folder / path).parent.mkdir(parents=True, exist_ok=True)
        (site_packages / folder / path).write_text(text, "utf-8")


def crates(*licences):
    listed = [
        {"name": "crate", "version": str(number), "purl": "pkg:cargo/crate", "licenses": given}
        for number, given in enumerate(licences)
    ]
    return {"sboms/wheel.cyclonedx.json": json.dumps({"components": listed})}


def notices_of(site_packages):
    return notices(set(from_pypi(site_packages)), STANDARD)


def test_a_shipped_text_is_used_and_the_standard_one_where_there_is_none(tmp_path):
    install(tmp_path, "ships", "License-Expression: ISC", {"licenses/LICENSE": "Its own terms."})
    install(tmp_path, "bare", "Classifier: License :: OSI Approved :: MIT License\nAuthor: Ada")
    text = notices_of(tmp_path)
    for wanted in ("ships 1.0: ISC", "Its own terms.", "bare 1.0: MIT", "By Ada", STANDARD["MIT"]):
        assert wanted in text
    assert STANDARD["ISC"] not in text


def test_the_crates_inside_a_wheel_are_covered(tmp_path):
    expression = "(MIT OR Apache-2.0 WITH LLVM-exception) AND ISC"
    install(tmp_path, "native", "License: MIT", crates([{"expression": expression}]))
    text = notices_of(tmp_path)
    assert f"crate 0 (Rust): {expression}" in text
    assert [text.count(terms) for terms in STANDARD.values()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("metadata", "files", "named"),
    [
        ("", {}, "odd 1.0"),
        ("License: Ours", {}, "odd 1.0"),
        ("License: Ours", {"licenses/LICENSE": "\n"}, "odd 1.0"),
        ("License: MIT", crates([]), "crate 0"),
    ],
)
def test_the_build_fails_without_a_text(tmp_path, metadata, files, named):
    install(tmp_path, "odd", metadata, files)
    with pytest.raises(SystemExit, match=f"no licence text for {named}"):
        notices_of(tmp_path)
