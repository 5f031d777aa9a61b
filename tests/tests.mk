# make test         sets up what the tests need, and runs all but those marked slow
# make check        the same, with no set-up
# make check-slow   those marked slow
# make check-quick  the unit tests, and the command-line tests that need no timing and no runtime
# make check-cli    all the command-line tests; PYTEST_FLAGS='-k name' picks some
# make sanitize     all the tests under ASan and UBSan
# make check-hosts  the README's commands on bare systems, and counters on AArch64; HOSTS=trixie picks one

.PHONY: test check check-slow check-quick check-unit check-cli test-programs sanitize check-hosts

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/unit/*.c))

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/objects/tests/unit/%.o \
		$(BUILD)/objects/tests/unit/support.o $(BUILD)/layers.a
	@mkdir -p $(@D)
	$(LINK) $(LIBRARY_LIBS) -lcmocka

# This one, like the runner, finds the suite beside its executable.
$(BUILD)/tests/project_test $(BUILD)/tests/benchmark_edit_test: | $(BUILD)/tests/suite
$(BUILD)/tests/suite: | $(LINKS)
	@mkdir -p $(@D) && ln -sfn ../suite $@

CODEC_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o, \
	$(filter-out %_worker.c %/workload.c,$(wildcard scenarios/json/*.c)))
$(BUILD)/tests/codec_test: $(CODEC_OBJECTS)
-include $(CODEC_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)

test-programs: all $(UNIT_TESTS)

# A program's output is shown only if it fails. `make check-unit` runs them all.
UNIT_RUNS := $(UNIT_TESTS:=.run)
.PHONY: $(UNIT_RUNS)
$(UNIT_RUNS): %.run: % all
	@$(EMULATOR) $< >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "  $(<F): $$(grep -c '^\[ *OK \]' $<.log) passed"

IN_PARALLEL = $(MAKE) -s -j$(JOBS)
# One more than the CPUs, because many tests spend their time waiting.
TEST_JOBS ?= $(shell echo $$(($(JOBS) < 8 ? $(JOBS) + 1 : 8)))
# Only when it is given a path does pytest read conftest.py before it starts the other processes.
PYTEST = RUNNER=$(abspath $(RUNNER)) $(PYTHON) -B -m pytest -q -n $(TEST_JOBS) --dist loadgroup \
	$(if $(filter tests/%,$(PYTEST_FLAGS)),,tests/cli)

test:
	@scripts/setup.sh test
	@$(MAKE) --no-print-directory -j1 check

check: check-unit
	@$(PYTEST) -m 'not slow' $(PYTEST_FLAGS)

check-slow:
	@+$(IN_PARALLEL) all
	@$(PYTEST) -m slow $(PYTEST_FLAGS)

check-unit:
	@+$(IN_PARALLEL) test-programs
	@+$(IN_PARALLEL) --keep-going --output-sync $(UNIT_RUNS)

check-cli:
	@+$(IN_PARALLEL) all
	@$(PYTEST) $(PYTEST_FLAGS)

check-quick: check-unit
	@$(PYTEST) --quick -m 'not slow' -rfE $(PYTEST_FLAGS)

SANITIZED := BUILD=build/sanitize CFLAGS='-O1 -g' \
	SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

# A finding aborts, so that no test can take it for one of the runner's exit codes.
sanitize: export ASAN_OPTIONS = abort_on_error=1
sanitize: export UBSAN_OPTIONS = abort_on_error=1:print_stacktrace=1
sanitize: export G_SLICE = always-malloc
sanitize:
	@$(MAKE) --no-print-directory -j1 $(SANITIZED) check-unit check-cli

check-hosts:
	@scripts/setup.sh hosts
	@scripts/check-hosts.sh $(HOSTS)
