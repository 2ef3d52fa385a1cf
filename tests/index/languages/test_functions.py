import pytest

from repofill_index.languages.functions import MAX_NESTING, functions_under
from repofill_index.languages.registry import parsed_language


def names(path, text):
    language = parsed_language(path)
    found = functions_under(language, language.parse(language.parsable(text)).root_node)
    return [".".join(filter(None, [function.owner, function.name])) for function in found]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.py",
            "class A:\n  @x\n  async def f(self):\n    def g(): pass\ndef h(): return lambda: 1",
            ["A.f", "A.f.g", "h"],
        ),
        (
            "a.js",
            "export const f = (a) => a;\nA.prototype.m = function () {};\n"
            "(function () { function inner() {} })();\nX.extend({ k() {}, 'j': () => {} });\n"
            "class B { x = () => 1; *y() {} }",
            ["f", "A.m", "inner", "k", "j", "B.x", "B.y"],
        ),
        (
            "a.ts",
            "interface I { f(): void }\nabstract class A<T> { abstract g(): T; h(): void {} }\n"
            "app.get('/users', (request) => {\n  rows.map((row) => 1);\n});",
            ["A.h", "app.get('/users')"],
        ),
        (
            "a.ts",
            "export default function () {\n\n}\nconst get = guard(log(async () => {\n\n}));\n"
            "const h = (() => 1) as H;\nroute('/x').get(() => {\n\n});",
            ["(unnamed)", "get", "h", "route('/x').get()"],
        ),
        ("a.rb", "module M\nclass A\ndef f\n1\nend\ndef self.g = 2\nend\nend", ["M.A.f", "M.A.g"]),
        ("a.php", "<p><?php class A { function f() {} } function g() {} ?>", ["A.f", "g"]),
        ("a.kt", "object A {\n  fun f() = 1\n}\nfun g() {\n}\n", ["A.f", "g"]),
        ("a.vue", "<p>function no() {}</p>\n<script>\nfunction f() {}\n</script>", ["f"]),
        ("a.go", "package a\nvar h = func() {}\nvar c = Command{Run: func() {}}", ["h", "Run"]),
        (
            "a.cs",
            'app.MapGet("/a", () => {\n\n});\nclass A { int X { get { } set; } ~A() { }\n'
            "public static A operator +(A a) { } }",
            ['app.MapGet("/a")', "A.X.get", "A.A", "A.operator+"],
        ),
        (
            "a.cpp",
            "TEST(Cart, Sums) { auto f = [](int x) {}; }",
            ["TEST(Cart, Sums)", "TEST(Cart, Sums).f"],
        ),
        ("a.tsx", "const Box = () => <div />;", ["Box"]),
        (
            "A.java",
            "class A { A() {} abstract void f(); class B { void g() {} } }",
            ["A.A", "A.B.g"],
        ),
        ("a.cs", "namespace N; class A { int F() => 1; void G() { } }", ["A.F", "A.G"]),
        ("a.go", "package a\nfunc (s *Set[K, V]) Add() {}\nfunc New() {}", ["Set.Add", "New"]),
        ("a.rs", "impl<T> Show for A<T> { fn f() {} }\ntrait T { fn g(); }", ["A.f"]),
        ("a.c", "int f(void);\nstatic char **g(int (*h)(void)) { return 0; }", ["g"]),
        ("a.cpp", "struct S { int& f() {} };\nnamespace n { int A::g() {} }", ["S.f", "A.g"]),
    ],
)
def test_every_function_with_a_body_is_found_by_its_name(path, text, expected):
    assert names(path, text) == expected


def test_deep_nesting_is_not_read_over_and_over():
    assert len(names("a.js", "function f() {" * 2_000 + "}" * 2_000)) == MAX_NESTING
