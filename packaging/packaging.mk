# Installing, and the packages. docs/install.md describes them.

PREFIX ?= /usr/local
ARCHIVE = $(BUILD)/profile-hot-path-$(VERSION).tar.gz

.PHONY: install uninstall dist deb check-install

# Through the environment, so that no shell reads the characters of a path.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

# The last commit's time. An archive has no commits, but gives that time to its files.
SOURCE_DATE_EPOCH ?= $(shell git --git-dir=.git log -1 --format=%ct 2>/dev/null || \
	stat -c %Y Makefile)
install dist deb: export SOURCE_DATE_EPOCH := $(SOURCE_DATE_EPOCH)

# Of build/suite/scenarios, the runner's home gets build/suite.
HOME_LINKS = $(sort $(foreach link,$(LINKS:$(BUILD)/%=%),$(firstword $(subst /, ,$(link)))))

install: all
	@packaging/install.sh install $(VERSION) $(RUNNER) $(HELPERS) $(HOME_LINKS:%=$(BUILD)/%)

uninstall:
	@packaging/install.sh uninstall

dist:
	@packaging/dist.sh $(ARCHIVE)

# A build of its own, with the distribution's flags and with no trace of this folder's path.
deb:
	@scripts/setup.sh deb
	@rm -rf $(BUILD)/deb/root
	@$(MAKE) --no-print-directory -j$(JOBS) $(LIBPERF_ORIGIN) install BUILD=$(BUILD)/deb \
		DESTDIR=$(BUILD)/deb/root PREFIX=/usr \
		CFLAGS="$$(DEB_BUILD_MAINT_OPTIONS=reproducible=-all dpkg-buildflags --get CFLAGS) \
			-ffile-prefix-map=\"\$$\$$PWD\"=." \
		CPPFLAGS="$$(dpkg-buildflags --get CPPFLAGS)" \
		LDFLAGS="$$(dpkg-buildflags --get LDFLAGS)"
	@packaging/deb.sh $(VERSION) $(BUILD)/deb/root $(BUILD) $(LIBPERF_ORIGIN)

check-install: $(LIBPERF) $(LIBPERF_ORIGIN)
	@scripts/setup.sh test deb install
	@$(PYTHON) -B -m pytest -q -o pythonpath=tests/cli tests/install $(PYTEST_FLAGS)
