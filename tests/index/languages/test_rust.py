import pytest

from repofill_index.imports.finder import import_for
from tests.index.graph.project import Project, check_receiver, check_rendering

MODEL = """
--- shop/Cargo.toml
[package]
name = "acme-shop"
--- shop/src/lib.rs
mod model;
pub use model::{cart::Cart as Basket, *};
--- shop/src/model/mod.rs
pub mod cart;
use self::cart::Cart;
pub enum Event { Paid(Cart), Lost { cart: Box<Cart> } }
pub struct Builder { size: Option<u8> }
impl Builder { pub fn size(&mut self, size: u8) -> &mut Self {} pub fn build(&self) -> Cart {} }
pub fn all() -> Result<Vec<Cart>, Error> {}
--- shop/src/model/cart.rs
/// Holds items.
#[derive(Default)]
pub struct Cart { pub(crate) count: u8 }
impl Cart {
    pub fn new() -> Self {}
    pub fn total<T>(&self, tax: T) -> u8 where T: Tax {}
}
"""


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("app/src/main.rs", "use acme_shop::Basket; fn f() { Basket::new().‸ }"),
        ("shop/src/a.rs", "use crate::model::cart::{self}; fn f() { cart::Cart::‸ }"),
        ("shop/src/model/a.rs", "use super::cart::*; fn f() { Cart::default().‸ }"),
        ("shop/src/model/a.rs", "use super::super::Basket as B; fn f(x: Arc<B>) { x.‸ }"),
        ("shop/src/a.rs", "use crate::all; mod t { use super::*; fn f() { all()?[0].‸ } }"),
        ("shop/src/a.rs", "fn f() { crate::all().unwrap().iter().map(|x| x.‸) }"),
        ("shop/src/a.rs", "fn f() { if let Ok(xs) = crate::all() { for x in &xs { x.‸ } } }"),
        ("shop/src/a.rs", "fn f() { match e { crate::Event::Paid(x) => x.‸, } }"),
        ("shop/src/a.rs", "fn f() { match e { crate::Event::Lost { cart: x } => x.‸, } }"),
        ("shop/src/a.rs", 'fn f(x: &crate::Basket) { println!("{}", x.‸); }'),
        ("shop/src/a.rs", "fn f(b: crate::Builder) { b.size(1).build().‸ }"),
        ("shop/src/a.rs", "use crate::Basket; impl Basket { fn f(&self) { self.‸ } }"),
    ],
)
def test_receivers(path, code):
    check_receiver(f"{MODEL}--- {path}\n{code}\n", has="total")


def test_rendering():
    check_rendering(
        f"{MODEL}--- shop/src/a.rs\nfn f(x: crate::Basket) {{ x.‸ }}\n",
        """
        struct Cart { // Holds items.
            count: u8,
        }
        impl Cart {
            fn new() -> Self;
            fn total<T>(&self, tax: T) -> u8 where T: Tax;
        }
        """,
    )


@pytest.mark.parametrize(
    ("path", "is_imported"), [("src/net/dial.rs", True), ("src/network.rs", False)]
)
def test_a_private_module_is_named_only_inside_its_parent(path, is_imported):
    project = Project(f"""
        --- src/lib.rs
        mod net;
        mod network;
        --- src/net/mod.rs
        mod dial;
        mod wire;
        --- src/net/wire.rs
        pub struct Cable;
        --- {path}
        fn f(x: Cable‸) {{}}
        """)
    edit = import_for(project.graph, *project.cursor, "Cable")
    assert (edit and edit.lines[0]) == ("use crate::net::wire::Cable;" if is_imported else None)
