from textwrap import dedent

import pytest

from tests.index.graph.project import Project, check_receiver, check_rendering

SHOP = dedent("""
    --- lib/shop/item.rb
    module Shop
      Item = Struct.new(:price)
      module Counts
        def count; end
      end
    end
    --- lib/shop/cart.rb
    class Shop::Cart < Base
      include Counts
      attr_reader :best
      has_many :items
      def initialize
        @best = Item.new
      end
      def self.make = new
      def first
        Item.new(1)
      end
      def empty?; end
      private
      def hidden; end
    end
    --- lib/shop/more.rb
    module Shop
      class Cart
        def reopened; end
      end
    end
    --- app.rb
    def show
      x = Shop::Cart.new
      """)


@pytest.mark.parametrize(
    "line",
    [
        "x.first.‸",
        "puts(x.best&.pr‸)",
        "Shop::Cart.make.first.‸",
        "x.items.each { |y| y.‸ }",
        "x.items.each do |y|\n y.‸",
        "if x.first.‸",
    ],
)
def test_a_receiver(line):
    check_receiver(SHOP + line + "\n    end\n", "price")


def test_mixins_and_other_files_add_members():
    project = Project(SHOP + "x.‸\n    end\n")
    assert {"count", "reopened", "empty?", "best"} <= project.names()
    assert "hidden" not in project.names()
    assert not project.members().complete


def test_rendering():
    source = "--- a.rb\nclass A < B\n  # Gives one.\n  def one(n = 1)\n    n\n  end\nend\n"
    check_rendering(
        source + "--- b.rb\nA.new.‸", "class A < B\n    def one(n = 1); end # Gives one.\nend"
    )
