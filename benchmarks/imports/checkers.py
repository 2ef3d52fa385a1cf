"""What each language's own tools say of an edited file.

A repository's dependencies may be missing, so only the errors that an edit adds count.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

CHECKED_LANGUAGES = ("python", "typescript", "go", "java")
MYPY_OPTIONS = ("--check-untyped-defs", "--ignore-missing-imports", "--config-file=")
# Without `should-stop`, a missing library ends the run before any body is checked.
JAVAC_OPTIONS = (
    *("-proc:none", "-implicit:none", "-XDshould-stop.ifError=FLOW"),
    *("-Xmaxerrs", "100000", "-encoding", "UTF-8"),
)

_TIMEOUT_SECONDS = 300
_GO_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
_POSITION = re.compile(r"(?::\d+)+|, line \d+| on line \d+")


class Checkers:
    """Runs each language's checker in a copy of the repository."""

    def __init__(self, repository: Path, python: str = sys.executable) -> None:
        self._repository, self._python = repository, python
        self._temporary = TemporaryDirectory()
        self._scratch = Path(self._temporary.name).resolve()
        self._original_errors: dict[str, Counter[str]] = {}
        self._tsserver: TsServer | None = None

    def close(self) -> None:
        if self._tsserver:
            self._tsserver.close()
        self._temporary.cleanup()

    def new_errors(self, language: str, path: str, text: str) -> list[str]:
        """The errors that the file has with that text, and not with its original one."""
        original = (self._repository / path).read_bytes()
        if language not in CHECKED_LANGUAGES or text.encode() == original:
            return []
        if path not in self._original_errors:
            self._original_errors[path] = self._errors(language, path)
        (self._root / path).write_bytes(text.encode())
        errors = self._errors(language, path)
        (self._root / path).write_bytes(original)
        return list(errors - self._original_errors[path])

    @cached_property
    def _root(self) -> Path:
        ignore = shutil.ignore_patterns(".git", "node_modules")
        root = shutil.copytree(self._repository, self._scratch / "copy", True, ignore)
        (root / "node_modules").symlink_to(self._repository / "node_modules")
        return root

    def _errors(self, language: str, path: str) -> Counter[str]:
        checks = self._in_python, self._in_typescript, self._in_go, self._in_java
        lines = checks[CHECKED_LANGUAGES.index(language)](path)
        return Counter(_POSITION.sub("", line).replace(f"{self._root}/", "") for line in lines)

    def _in_python(self, path: str) -> list[str]:
        """mypy sees a missing member. Only loading sees a wrong order or a cycle."""
        options = [*MYPY_OPTIONS, "--follow-imports=silent", "--python-executable", self._python]
        # mypy trusts its cache for a file of the same size and second.
        os.utime(self._root / path, (0, hash((self._root / path).read_bytes()) % 2**30))
        typed = output_of(self._root, sys.executable, "-m", "mypy", *options, path, MYPYPATH="src")
        loader = str(Path(__file__).with_name("load_module.py"))
        loaded = output_of(self._root, self._python, "-I", "-B", loader, path, has_stderr=False)
        return [line for line in typed if ": error:" in line] + list(set(loaded))

    def _in_typescript(self, path: str) -> list[str]:
        self._tsserver = self._tsserver or TsServer()
        return self._tsserver.errors(self._root / path)

    def _in_go(self, path: str) -> list[str]:
        """`go list` sees cycles and `internal`. gotype, unlike the compiler, needs no modules."""
        folder = (self._root / path).parent
        template = "{{with .Error}}{{.Err}}\n{{end}}{{range .DepsErrors}}{{.Err}}\n{{end}}"
        listed = output_of(folder, "go", "list", "-e", "-test", "-f", template, ".")
        is_external = re.search(r"(?m)^package \w+_test\b", (self._root / path).read_text("utf-8"))
        typed = output_of(
            self._root, self._gotype, "-e", "-x" if is_external else "-t", str(folder)
        )
        errors = {line for line in listed if not line.startswith("go: downloading")}
        return list(errors) + [line for line in typed if path in line]

    def _in_java(self, path: str) -> list[str]:
        options = [*JAVAC_OPTIONS, "-XDrawDiagnostics"]
        options += ["-d", str(self._scratch / "classes"), "-sourcepath", self._java_roots]
        lines = output_of(self._root, "javac", *options, path)
        return [e for e in lines if e.startswith(f"{Path(path).name}:") and "compiler.err" in e]

    @cached_property
    def _gotype(self) -> str:
        [home], program = (
            output_of(self._root, "go", "env", "GOROOT"),
            str(self._scratch / "gotype"),
        )
        output_of(Path(home), "go", "build", "-o", program, "src/go/types/gotype.go")
        return program

    @cached_property
    def _java_roots(self) -> str:
        """Java's source path. Module declarations are deleted, as they need dependencies."""
        for declaration in list(self._root.rglob("module-info.java")):
            declaration.unlink()
        return os.pathsep.join(map(str, [self._root, *sorted(self._root.glob("**/src/*/java"))]))


def output_of(folder: Path, *command: str, has_stderr: bool = True, **variables: str) -> list[str]:
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | _GO_OFFLINE | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if has_stderr else subprocess.DEVNULL,
        text=True,
        timeout=_TIMEOUT_SECONDS,
    )
    return list(filter(None, done.stdout.splitlines()))


class TsServer:
    """The TypeScript compiler, kept running so that a check reads only the changed file."""

    def __init__(self) -> None:
        command = ["tsserver", "--disableAutomaticTypingAcquisition", "--suppressDiagnosticEvents"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        options = {"module": "esnext", "moduleResolution": "bundler", "target": "esnext"}
        self.request("compilerOptionsForInferredProjects", options=options | {"jsx": "preserve"})

    def close(self) -> None:
        self._process.communicate()

    def errors(self, file: Path) -> list[str]:
        name = str(file)
        # Such a comment stays behind when its import is taken out, and then hides other errors.
        text = re.sub("@ts-(?:ignore|expect-error)", "", file.read_text("utf-8"))
        opened = {"file": name, "fileContent": text}
        self.request("updateOpen", openFiles=[opened])
        found = self.diagnostics(file)
        self.request("updateOpen", closedFiles=[name])
        return [f"TS{each['code']}: {each['text']}".partition("\n")[0] for each in found]

    def diagnostics(self, file: Path) -> list[Any]:
        """The syntax and type errors of an open file."""
        kinds = ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")
        return [each for kind in kinds for each in self.request(kind, file=str(file))]

    def request(self, command: str, **arguments: object) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        request = {"seq": 0, "type": "request", "command": command, "arguments": arguments}
        requests.write(f"{json.dumps(request)}\n".encode())
        requests.flush()
        messages = (json.loads(line) for line in answers if line.startswith(b"{"))
        answer = next(each for each in messages if each["type"] == "response")
        if not answer["success"]:
            raise RuntimeError(answer["message"])
        return answer.get("body")
