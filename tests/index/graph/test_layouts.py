"""Projects and libraries as their tools lay them out."""

import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project
from tests.index.graph.test_installed import install

KILN_PY = "class Kiln:\n    def fire(self): ...\n"
KILN_TS = "export class Kiln { fire(): void {} }\n"
KILN_GO = "package oven\ntype Kiln struct{}\nfunc New() *Kiln { return nil }\n"
FIRE_GO = "package oven\nfunc (k *Kiln) Fire() {}\n"
KILN_RS = "pub struct Kiln;\nimpl Kiln { pub fn new() -> Self { Kiln } pub fn fire(&self) {} }\n"
USE_PY = "from oven import Kiln\nKiln().‸\n"
USE_GO = 'package main\nimport "example.org/Clay/oven"\nfunc main() { oven.New().‸ }\n'
USE_RS = "use heat::Kiln;\nfn main() { Kiln::new().‸ }\n"


@pytest.fixture(autouse=True)
def no_toolchains(monkeypatch, tmp_path):
    for name in ("CONDA_PREFIX", "VIRTUAL_ENV", "RUST_SRC_PATH"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GOROOT", "GOMODCACHE", "CARGO_HOME", "RUSTUP_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))


def use_ts(specifier, path="src/main.ts"):
    return f'--- {path}\nimport {{ Kiln }} from "{specifier}";\nnew Kiln().‸\n'


def test_the_nearest_environment_wins(tmp_path):
    install(
        tmp_path / ".venv/lib/python3.12/site-packages", "--- oven.py\nclass Kiln:\n    far = 1"
    )
    install(tmp_path / "api/.venv/Lib/site-packages", f"--- oven.py\n{KILN_PY}")
    assert Project(f"--- api/app/main.py\n{USE_PY}", tmp_path).names() == {"fire"}
    assert Project(f"--- jobs/main.py\n{USE_PY}", tmp_path).names() == {"far"}


def test_the_active_conda_environment(tmp_path, monkeypatch):
    install(tmp_path / "envs/clay/lib/python3.13/site-packages", f"--- oven.py\n{KILN_PY}")
    assert Project(f"--- main.py\n{USE_PY}", tmp_path / "project").names() == set()
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "envs/clay"))
    assert Project(f"--- main.py\n{USE_PY}", tmp_path / "project").names() == {"fire"}


@pytest.mark.parametrize(
    "use", ["from studio import heat\nheat.Kiln().‸", "import studio.heat\nstudio.heat.Kiln().‸"]
)
def test_a_namespace_package_spans_source_roots(use):
    project = (
        f"--- heat/src/studio/heat/__init__.py\n{KILN_PY}--- jobs/src/studio/jobs/run.py\n{use}"
    )
    assert Project(project).names() == {"fire"}


@pytest.mark.parametrize("user", ["jobs/studio/run.py", "tools/run.py"])
@pytest.mark.parametrize(
    "use",
    [
        "from studio import heat\nheat.Kiln().‸",
        "import studio.heat\nstudio.heat.Kiln().‸",
        "from studio.heat import Kiln\nKiln().‸",
    ],
)
@pytest.mark.parametrize("init", ["", "--- {}/studio/__init__.py\n__path__ = extend_path(a, b)\n"])
def test_a_namespace_package_spans_sibling_roots(user, use, init):
    parts = f"--- ovens/studio/heat.py\n{KILN_PY}--- jobs/studio/plan.py\n"
    decoy = "--- Kiln.py\nclass Kiln:\n    decoy = 1\n"
    inits = init.format("ovens") + init.format("jobs")
    assert Project(f"{inits}{parts}{decoy}--- {user}\n{use}").names() == {"fire"}


def test_a_regular_package_has_no_parts_elsewhere():
    parts = f"--- ovens/studio/heat.py\n{KILN_PY}--- jobs/studio/__init__.py\n"
    assert Project(f"{parts}--- jobs/studio/run.py\nfrom . import heat\nheat.‸").names() == set()


def test_pythons_standard_library_is_shown_at_the_cursor_and_nowhere_else():
    imports = "--- a.py\nimport math\nfrom pathlib import Path\nx = Path()\n"
    assert "isqrt" in Project(f"{imports}math.‸").names()
    assert "read_text" in Project(f"{imports}(x / 'b').parent.‸").names()
    assert all(each.origin == "project" for each in Project(f"{imports}y = ‸").outlines())


def test_a_standard_container_still_gives_its_elements():
    project = f"--- a.py\nfrom collections import deque\n{KILN_PY}def f(x: deque[Kiln]):\n    "
    assert "popleft" in Project(f"{project}x.‸").names()
    assert Project(f"{project}x.popleft().‸").names() == {"fire"}
    assert Project(f"{project}for y in x:\n        y.‸").names() == {"fire"}


@pytest.mark.parametrize(
    ("specifier", "exports"),
    [
        ("pottery", '"./dist/oven.js"'),
        ("pottery", '{"import": {"types": "./dist/oven.d.ts"}, "require": "./none.cjs"}'),
        ("pottery/hot/oven", '{"./*": "./none/*.js", "./hot/*": [{"node": "./dist/*.js"}]}'),
    ],
)
def test_a_packages_exports(tmp_path, specifier, exports):
    package = f'--- package.json\n{{"exports": {exports}}}\n--- dist/oven.d.ts\n{KILN_TS}'
    install(tmp_path / "node_modules/pottery", package)
    assert Project(use_ts(specifier), tmp_path).names() == {"fire"}


def test_pnpm_keeps_a_packages_own_dependencies_beside_it(tmp_path):
    store = tmp_path / "node_modules/.pnpm/pottery@1/node_modules"
    install(store, f'--- pottery/index.d.ts\nexport * from "core";\n--- core/index.d.ts\n{KILN_TS}')
    (tmp_path / "node_modules/pottery").symlink_to(store / "pottery")
    assert Project(use_ts("pottery"), tmp_path).names() == {"fire"}


def paths(target):
    return f'{{"compilerOptions": {{"paths": {{"@heat/*": ["{target}/*"]}}}}}}\n'


@pytest.mark.parametrize(
    ("specifier", "configs"),
    [
        ("#heat/oven.js", '--- package.json\n{"imports": {"#heat/*": "./src/lib/*"}}\n'),
        ("$lib/oven", ""),
        (
            "@heat/oven",
            f'--- tsconfig.json\n{{"extends": ["./a", "./b.json"]}}\n'
            f"--- a.json\n{paths('./old')}--- b.json\n{paths('./src/lib')}",
        ),
        (
            "@heat/oven",
            '--- tsconfig.json\n{"references": [{"path": "./a.json"}, {"path": "./src"}]}\n'
            f'--- a.json\n{{"include": ["old"], {paths("./old")[1:]}'
            f"--- src/tsconfig.json\n{paths('./lib')}",
        ),
        ("@heat/oven", '--- tsconfig.json\n{"extends": "@studio/config"}\n'),
    ],
    ids=["imports", "sveltekit", "the later parent", "references", "from a package"],
)
def test_aliases(tmp_path, specifier, configs):
    shared = f"--- tsconfig.json\n{paths('${configDir}/src/lib')}"
    install(tmp_path / "node_modules/@studio/config", shared)
    files = f"--- src/lib/oven.ts\n{KILN_TS}--- old/oven.ts\nexport class Kiln {{ old = 1 }}\n"
    decoy = "--- src/Kiln.ts\nclass Kiln { decoy = 1 }\n"
    assert Project(configs + files + decoy + use_ts(specifier), tmp_path).names() == {"fire"}


def test_go_replaces_a_module_with_a_folder():
    manifest = "module app\nreplace (\n\texample.org/Clay v1.0.0 => ./fork\n)\n"
    fork = (
        f"--- fork/go.mod\nmodule other\n--- fork/oven/a.go\n{KILN_GO}--- fork/oven/b.go\n{FIRE_GO}"
    )
    assert Project(f"--- go.mod\n{manifest}{fork}--- main.go\n{USE_GO}").names() == {"Fire"}


@pytest.mark.parametrize("source", ["./fork", "example.org/fork v1.0.0"])
def test_a_go_workspace_overrides_what_a_module_replaces(tmp_path, source):
    cached = f"--- a.go\n{KILN_GO}--- b.go\n{FIRE_GO}"
    install(tmp_path / "GOMODCACHE/example.org/fork@v1.0.0/oven", cached)
    workspace = f"--- go.work\nuse ./app\nreplace example.org/Clay => {source}\n"
    manifest = "--- app/go.mod\nmodule app\nreplace example.org/Clay => ../old\n"
    fork = f"--- fork/go.mod\nmodule other\n{cached.replace('--- ', '--- fork/oven/')}"
    project = Project(f"{workspace}{manifest}{fork}--- app/main.go\n{USE_GO}", tmp_path / "project")
    assert project.names() == {"Fire"}


@pytest.mark.parametrize(
    ("folder", "specifier"),
    [
        ("GOMODCACHE/example.org/!clay@v1.2.0/oven", "example.org/Clay/oven"),
        ("project/vendor/example.org/Clay/oven", "example.org/Clay/oven"),
        ("GOROOT/src/heat/oven", "heat/oven"),
    ],
)
def test_go_libraries(tmp_path, folder, specifier):
    tested = FIRE_GO.replace("Fire", "Tested")
    install(tmp_path / folder, f"--- a.go\n{KILN_GO}--- b.go\n{FIRE_GO}--- b_test.go\n{tested}")
    manifest = "--- go.mod\nmodule app\nrequire (\n\texample.org/Clay v1.2.0 // indirect\n)\n"
    source = f"{manifest}--- main.go\n{USE_GO.replace('example.org/Clay/oven', specifier)}"
    project = Project(source, tmp_path / "project")
    assert project.names() == {"Fire"}
    assert not project.members().complete
    assert all(str(tmp_path) not in outline.path for outline in project.outlines())


@pytest.mark.parametrize(
    "manifests",
    [
        '--- app/Cargo.toml\n[dependencies]\nheat = { package = "clay-oven", path = "../oven" }\n',
        "--- Cargo.toml\n[workspace.dependencies]\n"
        'heat = { package = "clay-oven", path = "oven" }\n'
        "--- app/Cargo.toml\n[dependencies]\nheat.workspace = true\n",
    ],
)
def test_cargo_renames(manifests):
    oven = f'--- oven/Cargo.toml\n[package]\nname = "clay-oven"\n--- oven/src/lib.rs\n{KILN_RS}'
    project = Project(f"{manifests}{oven}--- app/src/main.rs\n{USE_RS}")
    assert project.outlines(Role.RECEIVER)[0].reason.startswith("the type")


def test_a_downloaded_crate_in_a_compatible_version(tmp_path):
    for version, source in [("0.3.9", KILN_RS), ("0.4.0", KILN_RS.replace("fire", "newer"))]:
        crate = f"--- src/lib.rs\nmod kiln;\npub use kiln::Kiln;\n--- src/kiln.rs\n{source}"
        install(tmp_path / f"CARGO_HOME/registry/src/index/heat-{version}", crate)
    project = f'--- Cargo.toml\n[dependencies]\nheat = "0.3.1"\n--- src/main.rs\n{USE_RS}'
    assert Project(project, tmp_path / "project").names() == {"new", "fire"}


def test_rusts_toolchain(tmp_path):
    library = tmp_path / "RUSTUP_HOME/toolchains/stable/lib/rustlib/src/rust/library"
    install(library, f"--- std/src/lib.rs\npub use core::heat;\n--- core/src/heat.rs\n{KILN_RS}")
    install(library, "--- core/src/lib.rs\npub mod heat;\n")
    project = Project(f"--- src/main.rs\n{USE_RS.replace('heat', 'std::heat')}", tmp_path / "a")
    assert project.names() == {"new", "fire"}
    assert project.outlines()[0].path == "core/src/heat.rs"


def test_a_manifest_cannot_lead_out_of_the_folder(tmp_path):
    install(tmp_path / "private", f"--- oven/a.go\n{KILN_GO}--- src/lib.rs\n{KILN_RS}")
    for folder in (tmp_path / "private", "../private"):
        go = f"--- go.mod\nmodule app\nreplace example.org/Clay => {folder}\n--- main.go\n{USE_GO}"
        rust = f'--- Cargo.toml\n[dependencies]\nheat.path = "{folder}"\n--- src/main.rs\n{USE_RS}'
        for project in (go, rust):
            assert Project(project, tmp_path / "project").outlines() == []


def test_a_librarys_signature_is_one_fitting_overload_with_whole_parameters(tmp_path):
    many = ", ".join(f"option_number_{n}: int | None = None" for n in range(40))
    overloads = "".join(
        f"@overload\ndef Field({first}*, {many}): ...\n" for first in ("default, ", "*_, factory, ")
    )
    install(tmp_path / ".venv/lib/python3.12/site-packages", f"--- fields.py\n{overloads}")
    source = "--- a.py\nimport fields\nfields.Field(default=1, ‸)"
    [callee] = Project(source, tmp_path).outlines(Role.CALLEE)
    assert callee.head.startswith("def Field(default, *, option_number_0, ")
    assert callee.head.endswith(", option_number_13, ...): ...")


def test_a_models_own_fields_come_before_its_librarys_constructor(tmp_path):
    base = "--- orm.py\nclass Model:\n    table: str\n    def __init__(self, **data): ...\n"
    install(tmp_path / ".venv/lib/python3.12/site-packages", base)
    models = "from orm import Model\nclass Base(Model):\n    title: str\n"
    models += "class Pot(Base):\n    grams: int"
    project = Project(
        f'--- m.py\n{models}\n--- a.py\nfrom m import Pot\nPot(title="a", ‸)', tmp_path
    )
    assert project.names(Role.EXPECTED) == project.expected() == {"grams"}
    assert project.outlines(Role.CALLEE) == []
