"""After a definition changes, Tab alone mends its uses. `«old|new»` marks each change."""

import re

import pytest

from tests.support.editing import editing
from tests.support.projects import split_files

CHANGE = re.compile("«([^|»]*)\\|([^»]*)»")

PROJECTS = {
    "python method": """
        --- cart.py
        class Cart:
            def «total|amount»(self):
                return 1

            def show(self):
                return f"🛒 {self.«total|amount»()}"  # the total

        class Tally:
            def total(self):
                return self.total
        --- gift.py
        from cart import Cart

        class GiftCart(Cart):
            def «total|amount»(self):
                return super().«total|amount»() + 1
        --- pay.py
        from cart import Cart, Tally
        from gift import GiftCart

        def pay(cart: Cart, tally: Tally, total, unknown):
            print("🦊", cart.«total|amount»(), tally.total(), total, unknown.total())
            return dict(total=GiftCart().«total|amount»())
    """,
    "python function": """
        --- tax.py
        def «levy|charge»(net): ...
        --- pay.py
        import tax
        from tax import «levy|charge»

        def pay(net):
            return «levy|charge»(net) + tax.«levy|charge»(net)

        def other(levy):
            return levy
    """,
    "python local": """
        --- a.py
        def first():
            «rows|lines» = read()
            print(«rows|lines»)
            return len(«rows|lines»)

        def second():
            rows = read()
            return rows
    """,
    "typescript": """
        --- cart.ts
        export class Cart {
          «total|amount»(): number { return 1; }
        }
        export class Tally {
          total(): number { return 2; }
        }
        --- pay.ts
        import { Cart, Tally } from "./cart";
        export function pay(cart: Cart, tally: Tally) {
          const sums = { total: tally.total() };
          return cart.«total|amount»();
        }
    """,
    "java": """
        --- Cart.java
        class Cart {
            int «total|amount»() { return 1; }
            int twice() { return 2 * «total|amount»(); }
        }
        --- Pay.java
        class Pay {
            int total() { return 0; }
            int pay(Cart cart) {
                return cart.«total|amount»() + total();
            }
        }
    """,
    "csharp class": """
        --- Cart.cs
        class «Cart|Basket» {
        }
        --- Pay.cs
        class Pay {
            «Cart|Basket» kept;
            void Run() { var made = new «Cart|Basket»(); }
        }
    """,
    "go": """
        --- cart.go
        package shop

        type Cart struct{}
        type Tally struct{}

        func (c *Cart) «Total|Amount»() int { return 1 }
        func (t *Tally) Total() int { return 2 }
        --- pay.go
        package shop

        func pay(c *Cart, t *Tally) int {
        \treturn c.«Total|Amount»() + t.Total()
        }
    """,
    "rust": """
        --- src/lib.rs
        struct Cart;
        struct Tally;
        impl Cart {
            fn «total|amount»(&self) -> u8 { 1 }
        }
        impl Tally {
            fn total(&self) -> u8 { 2 }
        }
        fn pay(cart: &Cart, tally: &Tally) -> u8 {
            cart.«total|amount»() + tally.total()
        }
    """,
    "parameter removed": """
        --- tax.py
        def levy(net, «rate, |»region="eu"): ...
        --- pay.py
        from tax import levy

        def pay(net, other):
            other.levy(net, 0.2)
            levy(max(net, 1), «0.2, |»"us")
            levy(net, «rate=0.1, |»region="us")
            return levy(
                net«,
                rates[0]|»,
            )
    """,
    "parameters swapped": """
        --- tax.ts
        export function levy(«net: number, rate: number|rate: number, net: number») {}
        --- pay.ts
        import { levy } from "./tax";
        levy(«price, 0.2|0.2, price»);
        levy(«sum([1, 2]), rate|rate, sum([1, 2])»);
    """,
    "parameter added": """
        --- tax.go
        package shop

        func levy(«|ctx Context, »net int) {}

        func pay(ctx Context) {
        \tlevy(«|ctx, »3)
        }
        --- far.go
        package shop

        func lacking() {
        \tlevy(4)
        }
    """,
}


@pytest.mark.parametrize(
    ("name", "newline"),
    [
        *((name, "\n") for name in PROJECTS),
        ("python method", "\r\n"),
        ("parameter removed", "\r\n"),
    ],
)
def test_the_uses_follow_and_namesakes_stay(tmp_path, name, newline):
    files = split_files(PROJECTS[name])
    before, after = ({p: CHANGE.sub(side, t) for p, t in files.items()} for side in (r"\1", r"\2"))
    project = "".join(f"--- {path}\n{text}" for path, text in before.items())
    path = next(iter(files))
    first = CHANGE.search(files[path])
    head = files[path][: first.start()].rpartition("\n")[2]
    with editing(tmp_path, project, newline=newline) as user:
        user.change(path, head + first[1], head + first[2], by_keys=True)
        user.accept_all()
        for path, text in user.files(files).items():
            assert text == after[path].replace("\n", newline)


def test_calls_that_were_mended_all_at_once_are_not_mended_again(tmp_path):
    calls = "".join(f"levy(price_{n}, 0.2, 'us')\n" for n in range(6))
    with editing(tmp_path, f"--- a.py\ndef levy(net, rate, region='eu'): ...\n\n{calls}") as user:
        user.change("a.py", "rate, ", "")
        assert user.offer()
        user.change("a.py", calls, calls.replace("0.2, ", ""))
        assert user.offer() is None
