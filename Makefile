ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: install demo test docs lint types clean

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[demo]"
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/python queries/render_demo.py demo
	$(BIN)/shotseek index demo/media --index demo/index
	$(BIN)/shotseek search queries/demo.toml --index demo/index --out demo/demo.run
	$(BIN)/shotseek eval demo/qrels.txt demo/demo.run
	$(BIN)/shotseek report demo/demo.run --topics queries/demo.toml --qrels demo/qrels.txt --index demo/index --out demo/report

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

docs: .venv/installed
	$(BIN)/python docs/make_cli_reference.py > docs/cli.md

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: .venv/installed-dev
	$(BIN)/mypy

clean:
	rm -rf .venv build demo *.egg-info
