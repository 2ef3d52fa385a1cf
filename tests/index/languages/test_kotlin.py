from textwrap import dedent

import pytest

from tests.index.graph.project import Project, check_receiver, check_rendering

SHOP = dedent("""
    --- shop/Item.java
    package shop;
    public class Item { public int price; public Item getSpare() {} }
    --- shop/Cart.kt
    package shop
    data class Cart(val best: Item, val items: List<Item>, private val hidden: Int) {
        val late by lazy { Item() }
        fun first() = Item()
        companion object {
            fun make(): Cart = TODO()
        }
    }
    fun Cart.cheapest(): Item? = null
    --- app/Main.kt
    package app
    import shop.*
    fun show(x: Cart, any: Any) {
        """)


@pytest.mark.parametrize(
    "line",
    [
        "x.best.‸",
        "x.late.spare.‸",
        "x.cheapest()?.‸",
        "Cart.make().first()!!.‸",
        "for (y in x.items) y.‸",
        "x.items.forEach { it.‸ }",
        "x.best.let { y -> y.‸ }",
        "x.apply { best.‸ }",
        "if (any is Item) any.‸",
    ],
)
def test_a_receiver(line):
    check_receiver(SHOP + line + "\n    }\n", "price")


def test_a_getter_of_java_is_a_property():
    assert "spare" in Project(SHOP + "x.best.‸\n    }\n").members().names


def test_java_sees_kotlins_classes():
    use = "--- A.java\nclass A { void f(shop.Cart x) { x.first().‸ } }"
    check_receiver(SHOP.partition("--- app")[0] + use, "price")


def test_rendering():
    source = "--- A.kt\nclass A(val n: Int = 1) : B(n) {\n"
    source += "  /** Gives one. */\n  fun one(): A = this\n}\n"
    expected = """
        class A : B {
            constructor(val n: Int = 1)
            val n: Int = 1
            fun one(): A // Gives one.
        }
    """
    check_rendering(source + "--- b.kt\nval x = A().‸", expected.rstrip())
