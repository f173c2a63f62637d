# `make pipeline OBJECT=mug RECIPE=fast` runs the four stages, redoing only what is out of date.
# OBJECT takes one or more names or meshes; left empty, it is the recipe's own.
# A path with spaces must be the only object. SET takes key.path=value words.
# An interrupted stage goes on where it was, or with `RESUME=` starts again.
OBJECT ?=
RECIPE ?= fast
SET ?=
RESUME ?= --resume
# `trained` has a visual-tactile policy collect the dataset, as the paper does.
EXPERT ?= $(if $(filter paper,$(RECIPE)),trained,scripted)
PYTHON ?= python3
EXTRAS ?= dev

# Make cannot name files with spaces or punctuation, so users' paths go only to the shell, quoted.
quoted = '$(subst ','\'',$(1))'
exists = $(shell test -e $(call quoted,$(1)) && echo yes)
each_object = $(if $(call exists,$(OBJECT)),$(1) $(call quoted,$(OBJECT)),$(foreach o,$(OBJECT),$(1) $(call quoted,$(o))))
lost = $(foreach o,$(filter-out ~%,$(OBJECT)),$(if $(findstring /,$(o)),$(if $(call exists,$(o)),,$(o))))
# In octal, the punctuation that make or the shell would act on.
slug = $(shell printf %s $(call quoted,$(strip $(1))) | tr ' /\041-\052\072-\077\133-\135\140\173-\176' '+[_*]')
RUN ?= runs/$(call slug,$(RECIPE))$(if $(OBJECT),-$(call slug,$(OBJECT)))$(if $(SET),-$(firstword $(shell printf %s $(call quoted,$(SET)) | cksum)))
RUN := $(RUN)

ifneq ($(words $(RUN)),1)
$(error RUN is '$(RUN)', and make cannot build in a folder with spaces in its name)
endif
ifneq ($(if $(call exists,$(OBJECT)),,$(strip $(lost))),)
$(error There is no '$(firstword $(lost))'. A path with spaces must be the only OBJECT: list several under sim.objects in a recipe)
endif

BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
VITACGEN := $(BIN)/vitacgen
INPUTS := $(call quoted,recipes/$(RECIPE).yaml) $(call quoted,$(RECIPE)) $(call each_object)
FIRST := $(RUN)$(if $(filter trained,$(EXPERT)),/expert)/data.h5
CHANGED := $(shell find -L $(INPUTS) -maxdepth 1 -newer $(FIRST) 2>/dev/null)
AGAIN := --overwrite $(RESUME)
COLLECT := $(VITACGEN) collect --recipe $(call quoted,$(RECIPE)) $(call each_object,--object) $(foreach s,$(SET),--set $(call quoted,$(s)))

.PHONY: changed help install demo pipeline pretrained test test-slow lint bench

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

ifeq ($(EXPERT),trained)
# These few episodes only carry the recipe to the expert's training.
$(FIRST): $(if $(CHANGED),changed) | $(INSTALLED)
	$(COLLECT) --episodes 3 --out "$@" $(AGAIN)

$(RUN)/expert/policy/model.json: $(FIRST)
	$(VITACGEN) train-policy --data "$<" --out "$(RUN)/expert" --method visual-tactile $(AGAIN)

$(RUN)/data.h5: $(RUN)/expert/policy/model.json
	$(COLLECT) --expert "$(RUN)/expert" --out "$@" $(AGAIN)
else
$(FIRST): $(if $(CHANGED),changed) | $(INSTALLED)
	$(COLLECT) $(if $(filter-out scripted,$(EXPERT)),--expert $(call quoted,$(EXPERT))) --out "$@" $(AGAIN)
endif

$(RUN)/generator/model.json: $(RUN)/data.h5
	$(VITACGEN) train-gen --data "$<" --out "$(RUN)" $(AGAIN)

$(RUN)/policy/model.json: $(RUN)/generator/model.json
	$(VITACGEN) train-policy --data "$(RUN)/data.h5" --out "$(RUN)" $(AGAIN)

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
