# The linters and the type checker, on every file of their languages.

sources = $(shell find $(wildcard harness lua packaging scenarios scripts tests benchmarks) \
	-name node_modules -prune -o -name fixtures -prune -o -name '$(1)' -print | sort)
C_FILES = $(call sources,*.c)
FORMATTED = $(C_FILES) $(call sources,*.h) $(call sources,*.cpp)
TOOLS = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/profile-hot-path/tools
TYPED_PYTHON = $(filter-out tests/%,$(call sources,*.py))

.PHONY: lint lint-format lint-includes lint-tidy lint-scripts lint-dotnet lint-node lint-jvm lint-go \
	lint-rust format format-node
lint: lint-format lint-includes lint-scripts lint-dotnet lint-node lint-jvm lint-go lint-rust \
	lint-tidy

format:
	@clang-format -i $(FORMATTED)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

# TIDY=harness/base/file.c checks one file.
TIDY ?= $(C_FILES) $(call sources,*.cpp)
# The analyser would spend most of its time on the many ways in which a TRY can pass.
ANALYSER := -Xclang -analyzer-config -Xclang max-nodes=30000
lint-tidy: all
	@printf '%s\n' $(filter %.c,$(TIDY)) | xargs -r -P$(JOBS) -I{} \
		clang-tidy --quiet {} -- -fno-caret-diagnostics $(ANALYSER) $(OWN_CFLAGS)
	@printf '%s\n' $(filter %.cpp,$(TIDY)) | xargs -r -P$(JOBS) -I{} \
		clang-tidy --quiet {} -- -fno-caret-diagnostics $(ANALYSER) -std=c++17 -Iharness/include

lint-dotnet:
	scripts/lint-dotnet.sh $(call sources,*.cs)

PRETTIER := tests/node_modules/.bin/prettier --print-width 100 --log-level warn \
	'harness/report/html/page/*.js' 'tests/page/*.mjs'
format-node:
	@$(PRETTIER) --write

format-node lint-node: PATH := $(PATH):$(TOOLS)/node/bin
lint-node:
	tests/node_modules/.bin/eslint --config tests/eslint.config.js $(call sources,*.js) \
		$(call sources,*.mjs) $(call sources,*.cjs)
	$(PRETTIER) --check
	tests/node_modules/.bin/tsc --project tests
	tests/node_modules/.bin/tsc --project harness/report/html/page
	tests/node_modules/.bin/stylelint --config tests/stylelint.config.js $(call sources,*.css)

lint-jvm: PATH := $(PATH):$(TOOLS)/jvm/bin
lint-jvm:
	javac -Xlint:all -Werror -d $(BUILD)/lint-jvm $(call sources,*.java)
	checkstyle -c tests/checkstyle.xml $(call sources,*.java)

lint-go:
	scripts/lint-go.sh $(call sources,*.go)

lint-rust:
	scripts/lint-rust.sh $(call sources,*.rs)

lint-includes:
	@$(PYTHON) -B scripts/lint_includes.py

lint-scripts:
	shellcheck --external-sources .ci/run harness/adapters/link/bin/ld \
		harness/adapters/vitest/bin/node \
		$(call sources,*.sh) $(call sources,*.bash) docs/examples/*.sh
	scripts/lint-action.sh
	luacheck --quiet .
	scripts/lint-lua.sh
	$(PYTHON) -m flake8
	$(if $(TYPED_PYTHON),$(PYTHON) -m mypy $(TYPED_PYTHON))
