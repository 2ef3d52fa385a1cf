import pytest

from tests.index.graph.project import check_receiver, check_rendering

MODEL = """
--- lib/go.mod
module example.com/acme/v2
--- lib/shop/cart.go
package shop
// Cart holds items.
type Cart struct {
    Owner, Payer string `json:"owner"`
    hidden int
}
type Loader interface { Load() (*Cart, error) }
type Carts map[string][]*Cart
func New() *Cart {}
--- lib/shop/total.go
package shop
func (c *Cart) Total(tax int) (sum int) {}
"""


def in_function(alias, code):
    header = f'package main\nimport {alias} "example.com/acme/v2/shop"'
    return f"{MODEL}--- main.go\n{header}\nfunc f(l s.Loader, all s.Carts) {{\n{code}\n}}\n"


@pytest.mark.parametrize(
    ("alias", "code"),
    [
        ("", "shop.New().‸"),
        (".", "New().‸"),
        ("s", "if x, err := l.Load(); err == nil { x.‸ }"),
        ("s", 'for _, x := range all["a"] { x.‸ }'),
        ("s", "x, ok := v.(*s.Cart)\nx.‸"),
        ("s", "switch x := v.(type) {\ncase s.Loader:\ncase *s.Cart:\nx.‸\n}"),
        ("s", "rows := []struct{ x s.Cart }{}\nrows[0].x.‸"),
    ],
)
def test_receivers(alias, code):
    check_receiver(in_function(alias, code), has="Total")


def test_rendering():
    check_rendering(
        in_function("s", "s.New().‸"),
        """
        type Cart struct { // Cart holds items.
            Owner string
            Payer string
        }
        func (c *Cart) Total(tax int) (sum int)
        """,
    )


def test_a_module_beside_the_importer_is_not_its_own():
    own = "--- go.mod\nmodule app\nreplace example.org/old => ./lib\n"
    beside = "--- cmd/tool/go.mod\nmodule tool\n"
    main = 'package main\nimport "example.org/old/shop"\nfunc f() { shop.New().‸ }'
    check_receiver(f"{MODEL}{own}{beside}--- cmd/app/main.go\n{main}\n", has="Total")
