# Every target makes the virtual environment first, as docs/install.md describes.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(PYTHON) install.py --venv $(VENV) --editable
DEMO := examples/shop/shop/checkout.py:9 --root examples/shop
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# Without cached bytecode, every process that a test starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-slow lint test-model

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	@$(INSTALL) --extra dev
	@touch $@ $(VENV)/runnable

# No development tools. Status 3 means no llama.cpp, and the repository alone can still suggest.
$(VENV)/runnable: pyproject.toml
	@$(INSTALL) || [ $$? = 3 ]
	@touch $@

demo: $(VENV)/runnable
	@echo "The context for line 9 of examples/shop/shop/checkout.py:"; echo
	@$(BIN)/repofill context $(DEMO)
	@echo; echo "The line so far, and then the suggestion:"; echo
	@sed -n 9p examples/shop/shop/checkout.py
	@$(BIN)/repofill complete $(DEMO)

test: install
	$(PYTEST) -m quick

# All that `test` leaves out: real editors, the test model, llama-server, installs and long runs.
test-slow: install
	$(PYTEST) -m "not quick"

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy install.py
	$(BIN)/lint-imports

test-model: install
	@$(BIN)/python -m tests.models test
