# make fuzz        runs each target of tests/fuzz for FUZZ_SECONDS; FUZZ='folded proc' picks some
# make check-fuzz  a short run from the seeds alone, which is the same each time
#
# A finding's input is left in build/fuzz/findings. Once it is mended, keep it among the seeds.

FUZZ_TARGETS := $(sort $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c)))
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 60
FUZZ_BUILD := build/fuzz
# The stack's depth depends on where it was placed, so it would make each run differ.
FUZZ_SANITIZE := -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-fno-sanitize-coverage=stack-depth

.PHONY: fuzz check-fuzz fuzz-targets

# Clang 14 calls a variable unused that is only there for its cleanup.
fuzz-targets:
	@scripts/setup.sh fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(FUZZ_BUILD) CC=clang \
		CFLAGS='-O1 -g -Wno-unused-variable' \
		SANITIZE='$(FUZZ_SANITIZE)' \
		$(FUZZ:%=$(FUZZ_BUILD)/%_fuzz)

fuzz: fuzz-targets
	@tests/fuzz/run.sh $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ)

check-fuzz: fuzz-targets
	@tests/fuzz/run.sh $(FUZZ_BUILD) seeded $(FUZZ)

FUZZ_OBJECTS := $(BUILD)/objects/tests/fuzz
FUZZ_WRAPPED := fopen g_dir_open

$(FUZZ_TARGETS:%=$(BUILD)/%_fuzz): $(BUILD)/%: $(FUZZ_OBJECTS)/%.o $(FUZZ_OBJECTS)/support.o \
		$(BUILD)/layers.a
	$(LINK) $(LIBRARY_LIBS) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%)

$(BUILD)/artifact_json_fuzz $(BUILD)/saved_json_fuzz $(BUILD)/speedscope_fuzz \
	$(BUILD)/cpuprofile_fuzz: $(FUZZ_OBJECTS)/json_mutator.o
$(BUILD)/codec_fuzz: $(CODEC_OBJECTS)
$(BUILD)/runtime_reply_fuzz: FUZZ_WRAPPED += channel_open

-include $(wildcard $(FUZZ_OBJECTS)/*.d)
