"""The same small shop in each language. `{line}` is a line of the function `checkout`.

`Cart` derives from `Base`, overrides `total`, and has `first`, which gives an `Item`. The
variables are called `x`, so that no guess from a name can stand in for resolving them.
"""

SHOPS = {
    "python": """
        --- shop/model.py
        LIMIT = 3
        class Item:
            price = 0
        class Base:
            def total(self): ...
            def clear(self): ...
        class Cart(Base):
            def total(self): ...
            def first(self) -> Item: ...
        --- shop/main.py
        from .model import LIMIT, Cart
        def checkout():
            x = Cart()
            x.total(LIMIT)
            {line}
        """,
    "typescript": """
        --- model.ts
        export const LIMIT = 3;
        export class Item { price = 0; }
        export class Base { total() {} clear() {} }
        export class Cart extends Base { total() {} first(): Item {} }
        --- main.ts
        import { Cart, LIMIT } from "./model";
        function checkout() {
            const x = new Cart();
            x.total(LIMIT);
            {line}
        }
        """,
    "javascript": """
        --- model.js
        const LIMIT = 3;
        class Item { constructor() { this.price = 0; } }
        class Base { total() {} clear() {} }
        class Cart extends Base { total() {} first() { return new Item(); } }
        module.exports = { Cart, LIMIT };
        --- main.js
        const { Cart, LIMIT } = require("./model");
        function checkout() {
            const x = new Cart();
            x.total(LIMIT);
            {line}
        }
        """,
    "java": """
        --- shop/Item.java
        package shop;
        public class Item { public int price; }
        --- shop/Base.java
        package shop;
        public class Base { void total(int n) {} void clear() {} }
        --- shop/Cart.java
        package shop;
        public class Cart extends Base {
            static final int LIMIT = 3;
            void total(int n) {}
            Item first() {}
        }
        --- app/Main.java
        package app;
        import shop.Cart;
        class Main {
            void checkout() {
                var x = new Cart();
                x.total(Cart.LIMIT);
                {line}
            }
        }
        """,
    "csharp": """
        --- Model.cs
        namespace Shop;
        public class Item { public int price { get; set; } }
        public class Base { public virtual void total(int n) {} public void clear() {} }
        public class Cart : Base {
            public const int LIMIT = 3;
            public override void total(int n) {}
            public Item first() {}
        }
        --- Main.cs
        using Shop;
        class Main {
            void checkout() {
                var x = new Cart();
                x.total(Cart.LIMIT);
                {line}
            }
        }
        """,
    "kotlin": """
        --- shop/Item.java
        package shop;
        public class Item { public int price; }
        --- shop/Cart.kt
        package shop
        const val LIMIT = 3
        open class Base {
            open fun total(n: Int) {}
            fun clear() {}
        }
        class Cart : Base() {
            override fun total(n: Int) {}
            fun first(): Item = Item()
        }
        --- app/Main.kt
        package app
        import shop.Cart
        import shop.LIMIT
        fun checkout() {
            val x = Cart()
            x.total(LIMIT)
            {line}
        }
        """,
    "vue": """
        --- model.ts
        export const LIMIT = 3;
        export class Item { price = 0; }
        export class Base { total() {} clear() {} }
        export class Cart extends Base { total() {} first(): Item {} }
        --- Main.vue
        <template><p :title="it's">{{ (1 }}</p></template>
        <script setup lang="ts">
        import { Cart, LIMIT } from "./model";
        function checkout() {
            const x = new Cart();
            x.total(LIMIT);
            {line}
        }
        </script>
        """,
    "go": """
        --- go.mod
        module example.com/shop
        --- tax/tax.go
        package tax
        const LIMIT = 3
        --- model.go
        package main
        type Item struct { price int }
        type Base struct {}
        func (b *Base) total(n int) {}
        func (b *Base) clear() {}
        type Cart struct { Base }
        func (c *Cart) total(n int) {}
        func (c *Cart) first() *Item {}
        --- main.go
        package main
        import "example.com/shop/tax"
        func checkout() {
            x := &Cart{}
            x.total(tax.LIMIT)
            {line}
        }
        """,
    "rust": """
        --- src/model.rs
        pub const LIMIT: u8 = 3;
        pub struct Item { pub price: u8 }
        pub trait Base { fn total(&self, n: u8); fn clear(&self) {} }
        pub struct Cart {}
        impl Base for Cart { fn total(&self, n: u8) {} }
        impl Cart { pub fn first(&self) -> &Item {} }
        --- src/main.rs
        mod model;
        use model::{Cart, LIMIT};
        fn checkout() {
            let x = Cart {};
            x.total(LIMIT);
            {line}
        }
        """,
    "php": """
        --- src/Model.php
        <?php
        namespace Shop;
        class Item { public int $price = 0; }
        class Base { public function total($n) {} public function clear() {} }
        class Cart extends Base {
            const LIMIT = 3;
            public function total($n) {}
            public function first(): Item {}
        }
        --- main.php
        <?php
        use Shop\\Cart;
        function checkout() {
            $x = new Cart();
            $x->total(Cart::LIMIT);
            {line}
        }
        """,
    "ruby": """
        --- lib/model.rb
        LIMIT = 3
        class Item
          attr_reader :price
        end
        class Base
          def total(n); end
          def clear(); end
        end
        class Cart < Base
          def total(n); end
          def first = Item.new
        end
        --- lib/main.rb
        require_relative "model"
        def checkout
          x = Cart.new
          x.total(LIMIT)
          {line}
        end
        """,
    "cpp": """
        --- include/model.h
        const int LIMIT = 3;
        struct Item { int price; };
        struct Base { virtual void total(int n); void clear(); };
        class Cart : public Base { public: void total(int n) override; Item& first(); };
        --- src/main.cc
        #include "model.h"
        void checkout() {
            auto x = Cart();
            x.total(LIMIT);
            {line}
        }
        """,
}


def spelled(language, line):
    return line.replace("x.", "$x->").replace(").", ")->") if language == "php" else line


def shop(language, line):
    return SHOPS[language].replace("{line}", spelled(language, line))
