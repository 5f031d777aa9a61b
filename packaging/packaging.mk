# Installing, and the packages. docs/install.md describes them.

PREFIX ?= /usr/local
ARCHIVE = $(BUILD)/profile-hot-path-$(VERSION).tar.gz

.PHONY: install uninstall dist deb deb-root portable check-install

# Through the environment, so that no shell reads the characters of a path.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

# The last commit's time. An archive has no commits, but gives that time to its files.
SOURCE_DATE_EPOCH ?= $(shell git --git-dir=.git log -1 --format=%ct 2>/dev/null || \
	stat -c %Y Makefile)
install dist deb portable: export SOURCE_DATE_EPOCH := $(SOURCE_DATE_EPOCH)

# Of build/suite/scenarios, the runner's home gets build/suite.
HOME_LINKS = $(sort $(foreach link,$(LINKS:$(BUILD)/%=%),$(firstword $(subst /, ,$(link)))))

install: all
	@packaging/install.sh install $(VERSION) $(RUNNER) $(HELPERS) $(BUILD)/origin \
		$(HOME_LINKS:%=$(BUILD)/%)

uninstall:
	@packaging/install.sh uninstall

dist:
	@packaging/dist.sh $(ARCHIVE)

# A build of its own, with the distribution's flags. Debian's way to hide this folder's path from
# the compiler cannot take a space, so the shell of each compile expands it instead.
DEBIAN_FLAGS = $(shell DEB_BUILD_MAINT_OPTIONS='hardening=+bindnow reproducible=-all' \
	dpkg-buildflags --get $(1))
deb:
	@scripts/setup.sh deb
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/deb deb-root
	@packaging/deb.sh $(VERSION) $(BUILD)/deb/root $(BUILD) $(LIBPERF_ORIGIN)

# Apart, because make would ask for the flags before setup.sh had installed the tool.
deb-root: $(LIBPERF_ORIGIN)
	@rm -rf $(BUILD)/root
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/root PREFIX=/usr \
		CFLAGS='$(call DEBIAN_FLAGS,CFLAGS) -ffile-prefix-map="$$$$PWD"=.' \
		CPPFLAGS='$(call DEBIAN_FLAGS,CPPFLAGS)' LDFLAGS='$(call DEBIAN_FLAGS,LDFLAGS)'

PORTABLE = $(BUILD)/portable/profile-hot-path-$(VERSION)-linux-$(shell uname -m)
portable: all $(BUILD)/portable/runner $(LIBPERF_ORIGIN)
	@rm -rf $(PORTABLE)
	@$(MAKE) -s install DESTDIR=$(PORTABLE) PREFIX= >/dev/null
	@packaging/portable.sh $(PORTABLE) $(BUILD)/portable/runner \
		$(BUILD)/$(notdir $(PORTABLE)).tar.gz $(LIBPERF_ORIGIN)

# An RPATH, unlike a RUNPATH, also serves the libraries' own needs; and workers do not inherit it.
$(BUILD)/portable/runner: $(CLI_OBJECTS) $(BUILD)/layers.a
	@mkdir -p $(@D)
	$(LINK) $(LIBRARY_LIBS) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/libraries'

check-install:
	@scripts/setup.sh test deb install
	@$(MAKE) -s libraries $(LIBPERF_ORIGIN)
	@$(PYTHON) -B -m pytest -q -o pythonpath=tests/cli tests/install $(PYTEST_FLAGS)
