# Finds the libraries that the runner links.

LUA := $(firstword $(shell for name in lua5.4 lua-5.4 lua; do \
	pkg-config --exists "$$name >= 5.4" "$$name < 5.5" 2>/dev/null && echo $$name; done) lua5.4)
PACKAGES := $(LUA) glib-2.0 inih jansson yajl libdw libelf capstone libzstd minizip zlib

ifeq ($(shell pkg-config --exists libperf 2>/dev/null && echo yes),yes)
PACKAGES += libperf
else
LIBPERF := build/libperf/libperf.a
LIBPERF_CFLAGS := -Ibuild/libperf/include
LIBPERF_ORIGIN := build/libperf/origin
$(LIBPERF):
	@scripts/build-libperf.sh $(@D)
# The script writes this too, so it is missing only beside a library from elsewhere.
$(LIBPERF_ORIGIN): | $(LIBPERF)
	@test -e $@ || scripts/build-libperf.sh $(@D)
endif

# As system headers, so that their warnings are not ours.
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(LIBPERF_CFLAGS) \
	$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LIBRARY_LIBS := $(LIBPERF) $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -liberty -lm

.PHONY: libraries
libraries:
	@pkg-config --print-errors --short-errors --exists $(PACKAGES) || \
		{ echo "Install what is missing with: scripts/setup.sh" >&2; exit 1; }
