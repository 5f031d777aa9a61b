# The files that are built into the runner.

C_STRING := od -An -v -tx1 | sed 's/ /\\x/g; s/.*/"&"/'

# Each module of lua/ as a name and a C string. lua/meta/ is only for editors.
LUA_MODULES := $(filter-out lua/meta/%,$(sort $(wildcard lua/*.lua lua/*/*.lua)))
$(BUILD)/objects/harness/bench/project/script.o: $(BUILD)/generated/lua_modules.h
$(BUILD)/generated/lua_modules.h: $(LUA_MODULES) scripts/embedded.mk
	@mkdir -p $(@D)
	@for module in $(LUA_MODULES:lua/%.lua=%); do \
		echo "{ \"$$module\"," | tr / . && \
		<lua/$$module.lua $(C_STRING) && echo "}," || exit; \
	done >$@

# The pages' style and script, as C strings. The modules are joined into one, main.js last, so no
# two files have the same name at their top level.
PAGE := harness/report/html/page
$(BUILD)/objects/harness/report/html/html_page.o: $(BUILD)/generated/page_style.h \
	$(BUILD)/generated/page_script.h
$(BUILD)/generated/page_style.h: $(sort $(wildcard $(PAGE)/*.css))
	@mkdir -p $(@D) && cat $^ | $(C_STRING) >$@
$(BUILD)/generated/page_script.h: $(filter-out %/main.js,$(sort $(wildcard $(PAGE)/*.js))) \
		$(PAGE)/main.js
	@mkdir -p $(@D) && sed '/^import {$$/,/^} from /d; /^import /d; /^export {}/d; s/^export //' $^ | \
		$(C_STRING) >$@

# This architecture's system calls, as rows of an array.
$(BUILD)/objects/harness/probe/blocked.o: $(BUILD)/generated/system_calls.h
$(BUILD)/generated/system_calls.h:
	@mkdir -p $(@D) && echo '#include <sys/syscall.h>' | $(CC) $(CPPFLAGS) -dM -E - | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/[SYS_\1] = "\1",/p' >$@

# What `init` writes: each file as a name and a C string.
$(BUILD)/objects/harness/bench/init/starter.o: $(BUILD)/generated/templates.h
$(BUILD)/generated/templates.h: $(sort $(wildcard harness/bench/init/templates/*.*))
	@mkdir -p $(@D)
	@for file in $^; do \
		echo "{ \"$${file##*/}\"," && <$$file $(C_STRING) && echo "}," || exit; \
	done >$@
