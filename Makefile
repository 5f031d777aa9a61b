# make           builds build/profile-hot-path, and installs nothing
# make test      sets up what the tests need, and runs them; `make check-quick` runs the fast ones
# make lint      runs the linters and the type checker; `make format` mends the layout
# make fuzz      feeds every parser mutated input
# make bench     measures the runner beside its peers
# make install   into PREFIX; `make dist`, `make deb` and `make portable` make packages

VERSION := 0.3.0

BUILD ?= build
CFLAGS ?= -O2 -g
# The system's interpreter, because scripts/setup.sh installs the system's pytest.
PYTHON ?= /usr/bin/python3
JOBS := $(shell nproc)

.DELETE_ON_ERROR:
.PHONY: all bench clean $(BUILD)/origin

all:

include scripts/libraries.mk
include scripts/embedded.mk
include scripts/lint.mk

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
OWN_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Iharness -Iharness/include -I$(BUILD)/generated \
	-DRUNNER_VERSION=$(VERSION) $(WARNINGS) $(LIBRARY_CFLAGS)

LAYERS := bench live report store runtime trace probe config stats model base
LAYER_SOURCES := $(sort $(wildcard $(LAYERS:%=harness/%/*.c) $(LAYERS:%=harness/%/*/*.c)))
LAYER_OBJECTS := $(LAYER_SOURCES:%.c=$(BUILD)/objects/%.o)
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard harness/cli/*.c harness/cli/*/*.c))
RUNNER := $(BUILD)/profile-hot-path
HEADER_PATCHES := $(patsubst harness/adapters/%/header_patch.c,$(BUILD)/hot-path-%-patch.so, \
	$(wildcard harness/adapters/*/header_patch.c))
# The runner finds these beside its executable, here and once installed.
HELPERS := $(BUILD)/hot-path-launcher $(BUILD)/hot-path-allocations.so \
	$(BUILD)/hot-path-redirect.so $(BUILD)/hot-path-crash.so $(BUILD)/hot-path-yardstick \
	$(HEADER_PATCHES) $(BUILD)/hot-path-jvm-agent.so $(BUILD)/hot-path-cpus.so \
	$(BUILD)/hot-path-addresses.so $(BUILD)/hot-path-python.so
LINKS := $(BUILD)/include $(BUILD)/bindings $(BUILD)/adapters $(BUILD)/lua \
	$(BUILD)/suite/scenarios $(BUILD)/suite/hot-path.ini

all: $(RUNNER) $(HELPERS) $(LINKS) $(BUILD)/origin $(BUILD)/demo-server

$(BUILD)/objects/%.o: %.c Makefile | $(LIBPERF) libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

$(BUILD)/layers.a: $(LAYER_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

LINK = @echo "  LD $@" && $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $^ -o $@

$(RUNNER): $(CLI_OBJECTS) $(BUILD)/layers.a
	$(LINK) $(LIBRARY_LIBS)

# Never sanitized: these run inside the measurement.
SHARED := -shared -fPIC
$(BUILD)/hot-path-launcher: harness/helpers/launcher.c harness/base/clock.h
$(BUILD)/hot-path-allocations.so: $(sort $(wildcard harness/helpers/allocations/*)) \
	harness/base/clock.h harness/helpers/python/stacks.h
$(BUILD)/hot-path-allocations.so: HELPER_FLAGS := $(SHARED) -fvisibility=hidden -ldl -pthread \
	-static-libgcc -O2
$(BUILD)/hot-path-redirect.so: harness/helpers/redirect.c harness/base/command_prefix.h
$(BUILD)/hot-path-redirect.so: HELPER_FLAGS := $(SHARED) -fno-delete-null-pointer-checks -ldl
$(BUILD)/hot-path-crash.so: harness/helpers/crash_handler.c harness/probe/crash_note.h
$(BUILD)/hot-path-crash.so: HELPER_FLAGS := $(SHARED) -Wl,-z,now
$(BUILD)/hot-path-cpus.so: harness/helpers/cpus.c
$(BUILD)/hot-path-cpus.so: HELPER_FLAGS := $(SHARED) -ldl
$(BUILD)/hot-path-addresses.so: harness/helpers/addresses.c harness/bench/worker/address_draw.h
$(BUILD)/hot-path-addresses.so: HELPER_FLAGS := $(SHARED) -nostdlib -fno-stack-protector
$(BUILD)/hot-path-yardstick: harness/helpers/noise_worker.c harness/include/hot_path.h
$(HEADER_PATCHES): $(BUILD)/hot-path-%-patch.so: harness/adapters/%/header_patch.c \
	harness/adapters/header_patch.h
$(HEADER_PATCHES): HELPER_FLAGS := $(SHARED) -ldl
$(BUILD)/hot-path-jvm-agent.so: $(sort $(wildcard harness/helpers/jvm_agent/*)) \
	harness/base/clock.h harness/runtime/jit_dump_format.h
$(BUILD)/hot-path-jvm-agent.so: HELPER_FLAGS := $(SHARED) -fvisibility=hidden -pthread -lm
$(BUILD)/hot-path-python.so: $(sort $(wildcard harness/helpers/python/*)) harness/base/clock.h
$(BUILD)/hot-path-python.so: HELPER_FLAGS := $(SHARED) -fvisibility=hidden -pthread -Wl,-z,now
$(BUILD)/demo-server: scenarios/demo_server.c
$(BUILD)/demo-server: HELPER_FLAGS := -pthread
$(HELPERS) $(BUILD)/demo-server: Makefile
	@mkdir -p $(@D) && echo "  CC $@"
	@$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) -o $@ $(HELPER_FLAGS)

$(BUILD)/include: harness/include
$(BUILD)/bindings: harness/bindings
$(BUILD)/adapters: harness/adapters
$(BUILD)/lua: lua
$(BUILD)/suite/scenarios: scenarios
$(BUILD)/suite/hot-path.ini: hot-path.ini
$(LINKS):
	@mkdir -p $(@D) && ln -sfnr $< $@

# For the workflow that `init` writes.
$(BUILD)/origin:
	@mkdir -p $(@D) && origin=$$(scripts/origin.sh) && \
		{ [ -e $@ ] && [ "$$origin" = "$$(cat $@)" ] || echo "$$origin" >$@; }

include tests/tests.mk
include tests/fuzz/fuzz.mk

# BENCH='gate --full --publish' picks sections and options: see benchmarks/run.py --help.
bench:
	@scripts/setup.sh bench
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@$(PYTHON) -B benchmarks/run.py $(BENCH)

include packaging/packaging.mk

clean:
	rm -rf build

-include $(LAYER_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
