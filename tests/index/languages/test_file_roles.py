import pytest

from repofill_index.languages.file_roles import is_test_path


@pytest.mark.parametrize(
    "path",
    ["test_cart.py", "a/cart_test.go", "cart.spec.ts", "CartTests.cs", "a/__tests__/cart.js"],
)
def test_a_test_is_known_by_its_name_or_its_folder(path):
    assert is_test_path(path)


@pytest.mark.parametrize("path", ["latest.py", "Contest.java", "testing/client.py", "inspect/a.go"])
def test_a_word_that_only_holds_test_or_spec_makes_no_test(path):
    assert not is_test_path(path)
