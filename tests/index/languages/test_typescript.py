import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver, check_rendering

MODEL = """
--- tsconfig.json
{ "extends": "./config/base", /* shared */ }
--- config/base.json
{ "compilerOptions": { "baseUrl": "..", "paths": { "#shop/*": ["pkg/src/*"] } } }
--- pkg/package.json
{ "name": "@acme/shop", "main": "dist/index.js" }
--- pkg/src/index.ts
export * from "./model.js";
export * as model from "./model";
export { default as Basket } from "./model";
--- pkg/src/model.ts
export default class Basket { total() {} }
export interface Props { main?: Basket | null; all: Basket[]; each(f: (b: Basket) => void): void }
export type More = Props & { spare: Basket };
export class Store { constructor(public readonly main: Basket) {} }
export const load = async (): Promise<Basket> => null;
export const api = { make() { return new Basket(); } };
export function pick<T>(items: T[]): T {}
"""


@pytest.mark.parametrize(
    "code",
    [
        'import B from "./pkg/src/model";\nnew B().‸',
        'import { Basket as B } from "./pkg/src";\nnew B().‸',
        'import { api } from "#shop/index";\napi.make().‸',
        'import * as shop from "@acme/shop";\nshop.model.api.make().‸',
        'import { api } from "./pkg/dist/index.js";\napi.make().‸',
        'const { api } = await import("pkg/src/model");\napi.make().‸',
    ],
)
def test_imports(code):
    check_receiver(f"{MODEL}--- main.ts\n{code}\n", has="total")


@pytest.mark.parametrize(
    "code",
    [
        "function f({ main: x }: Props) { x?.‸ }",
        "function f(p: More) { p.all.filter(y => y).map(x => x.‸) }",
        "function f(p: More) { for (const x of p.all) { log(`${x.‸}`) } }",
        "function f(p: Readonly<Props>) { p.each(x => x.‸) }",
        "function f(p: Props) { pick(p.all).‸ }",
        "const f = (s: Store) => <b title={s.main.‸} />;",
        "async function f() { (await load()).‸ }",
        "class A extends Store { f() { return { a: this.main.‸ } } }",
        "let x; beforeEach(() => { x = api.make(); }); it('', () => { x.‸ });",
    ],
)
def test_receivers(code):
    imports = 'import { Props, More, Store, load, api, pick } from "./pkg/src";'
    check_receiver(f"{MODEL}--- main.tsx\n{imports}\n{code}\n", has="total")


def test_prototypes_mixins_and_commonjs():
    project = Project("""
        --- cart.js
        module.exports = Cart;
        function Cart() { this.items = []; }
        Cart.prototype.total = function () {};
        --- extra.js
        const Cart = require("./cart");
        Object.assign(Cart.prototype, { clear() {} });
        --- main.js
        const Thing = require("./cart");
        /** @param {Thing} x */
        function f(x) { x.‸ }
        """)
    assert project.names() == {"constructor", "items", "total", "clear"}


def test_commonjs_module_as_a_default_export():
    project = """
        --- run.cjs
        exports.start = function () {};
        --- commands.js
        export { default as run } from "./run.cjs";
        --- main.js
        import { run } from "./commands.js";
        run.‸
        """
    check_receiver(project, has="start")


def test_component_is_the_callee_of_its_tag():
    project = Project("""
        --- Button.jsx
        export const Button = ({ label }) => <b>{label}</b>;
        --- main.jsx
        import { Button } from "./Button";
        const page = <Button label={‸} />;
        """)
    assert project.rendered(Role.CALLEE) == "function Button({ label });"


def test_rendering():
    check_rendering(
        """
        --- cart.ts
        export class Cart<T> {
          private secret = 1;
          /**
           * Adds one. Or more.
           */
          @logged()
          public async add(
            item: T,
            count = 1,
          ): Promise<void> {}
          onChange = (item: T): void => {};
        }
        --- main.ts
        import { Cart } from "./cart";
        new Cart().‸
        """,
        """
        class Cart<T> {
            async add(item: T, count = 1): Promise<void>; // Adds one
            onChange(item: T): void;
        }
        """,
    )


def test_a_decorator_that_has_no_field_yet():
    source = "--- a.ts\nclass A {\n  private b = 1;\n  @Check({ each: true })\n  ‸\n}\n"
    assert Project(source.replace("‸", "") + "‸").outlines()


@pytest.mark.parametrize(
    ("field", "is_shown"),
    [
        ("private a = () => {};", False),
        ("@Column({\n  size: 1,\n})\nprivate a = 1;", False),
        ('@Note("not private here") a = 1;', True),
        ("@Check() " * 60 + "a = 1;", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_field_is_private_by_its_modifier(field, is_shown):
    source = f"--- a.ts\nexport class A {{\n{field}\nb = 1;\n}}\n"
    names = Project(source + '--- b.ts\nimport { A } from "./a";\nnew A().‸').names()
    assert names == ({"a", "b"} if is_shown else {"b"})
