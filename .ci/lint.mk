# Static checks. clang-tidy leaves a stamp for each file, so that a rerun looks only at changes.
SOURCE_FOLDERS = $(wildcard lib tools tests bench examples man packaging .ci)
C_FILES = $(shell find $(SOURCE_FOLDERS) -name '*.[ch]')
PYTHON_FILES = $(shell find $(SOURCE_FOLDERS) -name '*.py')
SHELL_FILES = $(shell grep -rlE '^.!/usr/bin/env (bash|bats)|^. shellcheck shell=' \
    $(SOURCE_FOLDERS) completions/bash)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-format lint-scripts lint-manual lint-tidy format

lint: lint-format lint-scripts lint-manual lint-tidy

lint-tidy: $(TIDY_STAMPS)

lint-format:
	clang-format-22 --dry-run --Werror $(C_FILES)

node_modules/.package-lock.json: package-lock.json
	npm ci

lint-scripts: node_modules/.package-lock.json
	shellcheck --external-sources $(SHELL_FILES)
	cat lib/view/report-*.js | npx eslint --stdin --stdin-filename report.js
	npx eslint tests/browser
	$(if $(PYTHON_FILES),flake8 --max-line-length 100 $(PYTHON_FILES))
	$(if $(filter-out tests/%,$(PYTHON_FILES)),mypy --cache-dir $(BUILD)/mypy \
	    --disallow-untyped-defs --ignore-missing-imports $(filter-out tests/%,$(PYTHON_FILES)))

lint-manual:
	mandoc -T lint -W warning man/*.[17]

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	clang-tidy-22 --quiet $< -- $(SOURCE_FLAGS) $(WARNINGS) -fopenmp
	@touch $@

format:
	clang-format-22 -i $(C_FILES)
