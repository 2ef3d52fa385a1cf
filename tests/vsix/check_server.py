"""The server in a platform's package, unpacked far from where it was built."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.editors.machine import CLONE
from tests.index.graph.samples import SHOPS
from tests.support.projects import write_files


@pytest.fixture(scope="module")
def extension(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("José's extensions")
    with zipfile.ZipFile(package) as archive:
        for entry in archive.infolist():
            path = archive.extract(entry, folder)
            # As VS Code does.
            os.chmod(path, entry.external_attr >> 16)  # noqa: PTH101
    return folder / "extension"


@pytest.fixture
def repofill(extension, tmp_path):
    """Runs it in a copy of the example, for a user whose own Python setup would break it."""
    shutil.copytree(CLONE / "examples" / "shop", tmp_path / "shop")
    broken = tmp_path / "broken"
    for folder in (broken, broken / "lib/python3.13/site-packages", tmp_path / "shop"):
        folder.mkdir(parents=True, exist_ok=True)
        for module in ("numpy", "usercustomize"):
            (folder / f"{module}.py").write_text("import os; os._exit(9)")
    variables = dict.fromkeys(["PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE"], str(broken))
    # Without its cache of bytecode, each start would take seconds.
    variables["PYTHONDONTWRITEBYTECODE"] = ""
    program = shutil.which("repofill", path=extension / "server" / "bin")

    def run(*arguments):
        result = subprocess.run(
            [program, *arguments, "--json"],
            cwd=tmp_path / "shop",
            env=os.environ | variables,
            capture_output=True,
        )
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def test_the_model_completes(repofill, test_model):
    options = ["--model", test_model, "--context-tokens", "512", "--offload", "false"]
    found = repofill("complete", "shop/checkout.py:9", *options)
    assert found["source"] == "model"
    assert "address.country_code" in found["text"]


def test_the_remedy_for_llama_cpp_needs_no_pip(extension):
    program = shutil.which("repofill", path=extension / "server" / "bin")
    done = subprocess.run([program, "engine", "install"], capture_output=True, text=True)
    assert (done.returncode, "repofill: Install the Server" in done.stderr) == (1, True)


def test_search_has_its_encoder(repofill):
    assert "shipping.py" in json.dumps(repofill("search", "price of delivery", "--limit", "1"))


@pytest.mark.parametrize("language", SHOPS)
def test_each_grammar_loads(repofill, tmp_path, language):
    write_files(tmp_path / "project", SHOPS[language].replace("{line}", ""))
    assert repofill("graph", "--root", tmp_path / "project")["edges"]


def test_no_file_of_the_server_is_left_out(extension):
    site_packages = next(extension.glob("server/**/site-packages"))
    tracked = subprocess.check_output(["git", "ls-files", "index", "server"], cwd=CLONE, text=True)
    paths = [line.partition("/")[2] for line in tracked.splitlines()]
    assert paths
    assert [path for path in paths if not (site_packages / path).is_file()] == []


def test_downloads_can_verify_a_certificate(extension):
    """OpenSSL looks for certificates and its configuration under the prefix that it was given."""
    python = next(extension.glob("server/python.exe" if os.name == "nt" else "server/bin/*.13"))
    code = """
import httpx2, ssl, sys
print(ssl.get_default_verify_paths().openssl_cafile)
assert sys.platform != "linux" or httpx2.create_ssl_context(trust_env=False).get_ca_certs()
"""
    where = subprocess.check_output([python, "-c", code], text=True)
    assert where.startswith("C:\\Program Files" if sys.platform == "win32" else "/opt/repofill/")


def test_the_licences_are_there(extension):
    notices = (extension / "ThirdPartyNotices.txt").read_text("utf-8")
    texts = dict(re.findall(r"(?s)={80}\n([^ :\n]+)[^\n]*\n={80}(.*?)(?=={80}\n|$)", notices))
    for name in ("python", "openssl", "numpy", "llama.cpp", "vscode-languageclient"):
        assert "copyright" in texts[name].lower()
    assert "readline" not in texts
    # These ship no text of their own.
    for name, licence in [("libsqlite", "blessing"), ("tokenizers", "Apache-2.0")]:
        assert re.search(rf"(?m)^{name} \S+: {licence}$", notices)
        assert len(texts[licence]) > 200
    if sys.platform == "linux":
        assert "GCC RUNTIME LIBRARY EXCEPTION" in texts["libgcc"]
        assert "GNU GENERAL PUBLIC LICENSE" in texts["GPL-3.0-only"]
