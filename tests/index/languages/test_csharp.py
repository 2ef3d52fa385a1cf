import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver, check_rendering

MODEL = """
--- Cart.cs
namespace Acme.Shop {
    public partial class Cart { public static Task<Cart> Load() {} }
    public record Order(Cart Main, List<Cart> All);
}
--- Cart.Total.cs
namespace Acme.Shop;
public partial class Cart { public int Total() {} }
public static class Extensions {
    public static Cart ToCart(this Order order, Action<Cart> change) {}
    public static void AddShop(this IServiceCollection services) {}
}
"""


def in_method(header, code):
    return f"{MODEL}--- Main.cs\n{header}\nclass Main {{ async void F() {{\n{code}\n}} }}\n"


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("using Acme.Shop;", "(await Cart.Load()).‸"),
        ("using static Acme.Shop.Cart;", "(await Load()).‸"),
        ("using C = Acme.Shop.Cart;", "new C().‸"),
        ("namespace Acme.Shop.Tests;", "Order o; o?.Main?.‸"),
        ("namespace Acme;", "Shop.Order o; o.All.Where(x => x.‸"),
        ("using Acme.Shop;", 'Order o; foreach (var x in o.All) { Log($"{x.‸}"); }'),
        ("using Acme.Shop;", "Order o; o.ToCart(null).‸"),
        ("using Acme.Shop;", "Order o; o.ToCart(x => x.‸);"),
        ("using Acme.Shop;", "if (Find(out Cart x)) x.‸"),
        ("using Acme.Shop;", "services.Get<Cart>().‸"),
    ],
)
def test_receivers(header, code):
    check_receiver(in_method(header, code), has="Total")


def test_extension_of_a_library_type():
    assert Project(in_method("using Acme.Shop;", "IServiceCollection x; x.‸")).names() == {
        "AddShop"
    }


def test_rendering():
    check_rendering(
        """
        --- Cart.cs
        public sealed class Cart : IDisposable {
            int hidden;
            /// <summary>
            /// Who pays.
            /// </summary>
            [Required]
            public string Owner { get; private set; } = "someone";
            public int Total(int tax = 0) => 1;
        }
        --- Main.cs
        class Main { void F(Cart x) { x.‸ } }
        """,
        """
        class Cart : IDisposable {
            string Owner { get; } // Who pays.
            int Total(int tax = 0);
        }
        """,
    )


def test_an_extension_block_and_an_extension_of_a_librarys_type():
    project = """
        --- More.cs
        class Pot {}
        static class More {
            extension(Pot pot) { public void Glaze() {} }
            public static string Joined(this IEnumerable<string> words) {}
        }
        --- Main.cs
        class Main { void Run(Pot x, string[] y) { {line} } }
    """
    check_receiver(project.replace("{line}", "x.‸"), "Glaze")
    assert Project(project.replace("{line}", "y.‸")).names(Role.COMPATIBLE) == {"Joined"}
