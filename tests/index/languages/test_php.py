from textwrap import dedent

import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver, check_rendering

SHOP = dedent(r"""
    --- src/Models/Cart.php
    <?php
    namespace App\Models;
    trait Counts { public function count(): int {} }
    class Item { public int $price = 0; }
    final class Cart extends Base {
        use Counts;
        const LIMIT = 3;
        private $spare;
        /** @var Item[] */
        public array $items = [];
        public function __construct(public readonly Item $best) { $this->spare = new Item(); }
        public static function make(): static {}
        /** Gives the first. */
        public function first(?int $skip = null): ?Item {}
        public function spare() { return $this->spare; }
    }
    --- src/page.php
    <h1>It's a page</h1>
    <?php
    namespace App;
    use App\Models\{Cart as Basket};
    function show(Basket $x) {
        """)


@pytest.mark.parametrize(
    "line",
    [
        "$x->first()?->‸",
        "echo($x->best->pr‸);",
        "$x->spare()->‸",
        "Basket::make()->first()->‸",
        "foreach ($x->items as $k => $y) { $y->‸ }",
        "$y = new Models\\Item();\n$y->‸",
        "$y = $box->get(\\App\\Models\\Item::class);\n$y->‸",
        "/** @var Models\\Item $y */\n$y = load();\n$y->‸",
    ],
)
def test_a_receiver(line):
    check_receiver(SHOP + line + "\n    }\n    ?> <p>and more</p>\n", "price")


def test_traits_give_members_and_private_ones_stay_hidden():
    project = Project(SHOP + "$x->‸\n    }")
    assert {"count", "first", "LIMIT"} <= project.names()
    assert "private" not in project.rendered()


def test_rendering():
    source = "--- a.php\n<?php\nclass A {\n  /**\n   * Gives one.\n   */\n"
    source += "  public function one(int $n = 1): A {}\n}\n"
    expected = "class A {\n    function one(int $n = 1): A; // Gives one.\n}"
    check_rendering(source + "--- b.php\n<?php\n(new A())->‸", expected)


def test_the_constructor_is_shown_while_its_arguments_are_written():
    [callee] = Project(SHOP + "new Basket(‸);\n    }").outlines(Role.CALLEE)
    assert "Item $best" in callee.head
