"""Each language's own compiler or type checker, kept running over a copy of a whole repository."""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.imports.checkers import JAVAC_OPTIONS, MYPY_OPTIONS, TsServer, output_of
from benchmarks.refactorings.definitions import definitions_in, language_of, text_of, tree_of

_HERE = Path(__file__).parent
_TS_OPTIONS = {
    **{"module": "esnext", "moduleResolution": "bundler", "target": "esnext", "jsx": "preserve"},
    **dict.fromkeys(("strict", "noEmit", "allowImportingTsExtensions", "skipLibCheck"), True),
}
_ERROR = re.compile(r"(?P<path>[^:\s]+):(?P<line>\d+):(?:\d+:)? (?:error\S*: )?(?P<message>.*)")
_MYPY_ERROR = re.compile(r"([^:]+):(\d+)(?::\d+)?(?::(\d+):\d+)?: error: (.*)")
# mypy puts these at the start of a chain of calls, though they are about its end.
_ABOUT_THE_END = ("[call-arg]", "[attr-defined]", "[union-attr]", "[call-overload]")


class Error(NamedTuple):
    path: str
    line: int
    message: str


class Compiler:
    def __init__(self, repository: Path, texts: Mapping[str, str]) -> None:
        """`texts` are the files to check, all of one language."""
        self.texts, self._repository, self._exit = texts, repository, ExitStack()
        self._root = Path(self._exit.enter_context(TemporaryDirectory())).resolve()
        self._written: dict[str, str] = {}
        self._results: dict[frozenset[tuple[str, str]], list[Error]] = {}
        self._times = count(1)
        self._write({})
        start = {
            "python": self._start_mypy,
            "typescript": self._start_tsserver,
            "go": self._start_go,
            "java": self._start_javac,
            "rust": self._start_rustc,
        }
        self._check = start[language_of(next(iter(texts)))]()

    def close(self) -> None:
        self._exit.close()

    def errors(self, texts: Mapping[str, str]) -> list[Error]:
        """The compiler's errors, with those texts in place of the repository's own."""
        changed = {path: text for path, text in texts.items() if self.texts.get(path, text) != text}
        key = frozenset(changed.items())
        if key not in self._results:
            self._write(changed)
            self._results[key] = sorted({each for each in self._check() if each.path in self.texts})
        return self._results[key]

    def _write(self, changed: Mapping[str, str]) -> None:
        for path, text in {**self.texts, **changed}.items():
            if self._written.get(path) != text:
                _put(self._root / path, text)
                # mypy takes a file of the same size and second for unchanged.
                os.utime(self._root / path, (0, next(self._times)))
                self._written[path] = text

    def _start_mypy(self) -> Callable[[], Iterator[Error]]:
        daemon = (sys.executable, "-m", "mypy.dmypy")
        self._exit.callback(output_of, self._root, *daemon, "kill")
        options = [*MYPY_OPTIONS, "--show-error-end", "--explicit-package-bases"]
        output_of(self._root, *daemon, "start", "--", *options, MYPYPATH="src")

        def check() -> Iterator[Error]:
            # mypy's parser lets some things pass that Python's doesn't.
            for path in (path for path, text in self._written.items() if text != self.texts[path]):
                try:
                    ast.parse(self._written[path])
                except SyntaxError as error:
                    yield Error(path, error.lineno or 1, error.msg)
            lines = output_of(self._root, *daemon, "check", *self.texts)
            is_blocked = "prevented" in lines[-1] and self._written == self.texts
            if is_blocked or not lines[-1].startswith(("Found", "Success")):
                raise RuntimeError(f"mypy failed: {lines[-5:]}")
            for found in filter(None, map(_MYPY_ERROR.fullmatch, lines)):
                path, first, last, message = found.groups()
                yield Error(
                    path, int(last if last and message.endswith(_ABOUT_THE_END) else first), message
                )

        return check

    def _start_tsserver(self) -> Callable[[], Iterator[Error]]:
        """With one project of all the files, since the repository's own may need packages."""
        # Tests may import their own package by its name.
        manifests = (json.loads(f.read_bytes()) for f in self._repository.glob("package.json"))
        paths = {each.get("name", ""): ["./src/index.ts"] for each in manifests}
        config = {"compilerOptions": _TS_OPTIONS | {"paths": paths}, "files": list(self.texts)}
        _put(self._root / "tsconfig.json", json.dumps(config))
        server = self._exit.enter_context(closing(TsServer()))
        sent: dict[str, str] = {}

        def check() -> Iterator[Error]:
            changed = {p: text for p, text in self._written.items() if sent.get(p) != text}
            files = [{"file": str(self._root / p), "fileContent": t} for p, t in changed.items()]
            server.request("updateOpen", openFiles=files)
            sent.update(changed)
            for path in self.texts:
                for each in server.diagnostics(self._root / path):
                    yield Error(path, each["start"]["line"], " ".join(each["text"].split()))

        return check

    def _start_go(self) -> Callable[[], Iterator[Error]]:
        output_of(self._root, "go", "build", "-o", "typecheck", str(_HERE / "typecheck.go"))
        ask = self._start("./typecheck")
        module = (self._repository / "go.mod").read_text("utf-8").partition("module ")[2].split()[0]
        return lambda: _parsed(ask(module, *self.texts))

    def _start_javac(self) -> Callable[[], Iterator[Error]]:
        # A long chain of calls overflows the usual stack.
        java = ["java", "-Xss64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        ask = self._start(*java, str(_HERE / "Javac.java"))
        options = [*JAVAC_OPTIONS, "-XDshould-stop.ifNoError=FLOW", "-nowarn"]
        options += ["--diags=layout=%f:%l: %p%m", "-Xdiags:compact"]

        def check() -> Iterator[Error]:
            output = "\n".join(ask(*options, *self.texts))
            lines = re.sub(r"\n\s+", " ", output).split("\n")
            # A call that doesn't resolve is taken to throw nothing.
            return _parsed(e for e in lines if ": error: " in e and "is never thrown" not in e)

        return check

    def _start_rustc(self) -> Callable[[], Iterator[Error]]:
        """Tests are checked against a library without bodies, since a broken one hides them."""
        manifest = (self._repository / "Cargo.toml").read_text("utf-8")
        name = re.findall(r'(?m)^name = "(.*)"', manifest)[0].replace("-", "_")
        edition = next(iter(re.findall(r'(?m)^edition = "(.*)"', manifest)), "2015")
        rustc = ["rustc", "--edition", edition, "--emit=metadata", "--error-format=short"]
        rustc += ["--cap-lints=allow", "--cfg", 'feature="std"', "--out-dir=out"]
        users = [
            path
            for path in self.texts
            if re.fullmatch(r"(tests|examples)/([^/]+|\w+/main.rs)", path)
        ]
        stubs: dict[str, str] = {}
        user_errors: dict[int, list[str]] = {}

        def check() -> Iterator[Error]:
            yield from _parsed(output_of(self._root, *rustc, "--test", "src/lib.rs"))
            for path, text in self._written.items():
                stubs[path] = _without_bodies(path, text) if path.startswith("src/") else text
            if users and (key := hash(tuple(stubs.values()))) not in user_errors:
                for path, text in stubs.items():
                    _put(self._root / "stubs" / path, text)
                library = ["--crate-type=lib", "--crate-name", name, "stubs/src/lib.rs"]
                is_built = not output_of(self._root, *rustc, *library)
                options = [*rustc, "--test", "--extern", f"{name}=out/lib{name}.rmeta"]
                outputs = (output_of(self._root, *options, path) for path in users if is_built)
                user_errors[key] = [line for output in outputs for line in output]
            yield from _parsed(user_errors[key] if users else ())

        return check

    def _start(self, *command: str) -> Callable[..., list[str]]:
        """A program that answers each line of arguments with some lines, and then `(end)`."""
        pipe, environment = subprocess.PIPE, os.environ | {"CGO_ENABLED": "0", "GOPROXY": "off"}
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, cwd=self._root, env=environment, encoding="utf-8"
        )
        self._exit.enter_context(process)

        def ask(*arguments: str) -> list[str]:
            assert process.stdin and process.stdout
            print(*arguments, sep="\t", file=process.stdin, flush=True)
            lines: list[str] = []
            for line in map(str.rstrip, process.stdout):
                if line == "(end)":
                    return lines
                lines.append(line)
            raise RuntimeError(f"{command[0]} has ended: {lines[-5:]}")

        return ask


def _parsed(lines: Iterable[str]) -> Iterator[Error]:
    for found in filter(None, map(_ERROR.fullmatch, lines)):
        yield Error(found["path"], int(found["line"]), found["message"])


def _put(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def _without_bodies(path: str, text: str) -> str:
    """A constant function keeps its body, and so does one whose result's type comes from that."""
    done = len(text)
    for kind, name in reversed(definitions_in(path, tree_of(path, text))):
        body = name.parent and name.parent.child_by_field_name("body")
        if kind in ("function", "method") and name.parent and body and body.end_byte <= done:
            head = text_of(name.parent)[: body.start_byte - name.parent.start_byte]
            if not re.search(r"\bconst fn|->.*\bimpl\b", head):
                text, done = (
                    text[: body.start_byte] + "{ loop {} }" + text[body.end_byte :],
                    body.start_byte,
                )
    return text
