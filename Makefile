# `make pipeline OBJECT=mug RECIPE=fast` runs the four stages, redoing only what is out of date.
# OBJECT takes one or more names or meshes; left empty, it is the recipe's own.
OBJECT ?=
RECIPE ?= fast
PYTHON ?= python3
EXTRAS ?= dev

empty :=
space := $(empty) $(empty)
slug = $(subst $(space),+,$(subst /,_,$(strip $(1))))
RUN ?= runs/$(call slug,$(RECIPE))$(if $(OBJECT),-$(call slug,$(OBJECT)))

BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
VITACGEN := $(BIN)/vitacgen
INPUTS := $(wildcard recipes/$(RECIPE).yaml $(RECIPE) $(OBJECT) $(addsuffix /*,$(OBJECT)))

.PHONY: help install demo pipeline pretrained test test-slow lint bench

help:
	@echo "make install | demo | pipeline OBJECT=... RECIPE=... | pretrained | test | test-slow | lint | bench"

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[$(EXTRAS)]"
	touch $@

demo:
	$(MAKE) --no-print-directory pipeline OBJECT=mug RECIPE=demo

pipeline: $(RUN)/report.html
	@echo "Model: $(RUN)   Report: $<"

$(RUN)/data.h5: $(INPUTS) | $(INSTALLED)
	$(VITACGEN) collect --recipe "$(RECIPE)" $(foreach o,$(OBJECT),--object "$(o)") --out "$@" --overwrite

$(RUN)/generator/model.json: $(RUN)/data.h5
	$(VITACGEN) train-gen --data "$<" --out "$(RUN)" --overwrite

$(RUN)/policy/model.json: $(RUN)/generator/model.json
	$(VITACGEN) train-policy --data "$(RUN)/data.h5" --out "$(RUN)" --overwrite

$(RUN)/report.html: $(RUN)/policy/model.json
	$(VITACGEN) evaluate --model "$(RUN)" --report "$(RUN)" --overwrite

pretrained:
	$(MAKE) --no-print-directory runs/pretrained/policy/model.json OBJECT= RECIPE=pretrained
	mkdir -p vitacgen_cli/pretrained
	cp -R runs/pretrained/generator runs/pretrained/policy vitacgen_cli/pretrained/

test: $(INSTALLED)
	$(BIN)/pytest -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m tests.benchmarks
