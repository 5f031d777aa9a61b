# Builds the suite's workers. Every run calls it, in the project's root; all paths are relative,
# so that the root may have spaces in its name.

FROM := scenarios/json
TO := build/workers
COMPILE = $(CC) -std=gnu11 -O2 $(HOT_PATH_CFLAGS)
PEER :=

.PHONY: always

$(TO)/codec: $(addprefix $(FROM)/,codec_worker.c decode.c encode.c typed.c \
	reader.c reader_number.c reader_string.c)
$(TO)/jansson: $(addprefix $(FROM)/,jansson_worker.c jansson_peer.c)
$(TO)/jansson: PEER = $$(pkg-config --cflags --libs jansson)
$(TO)/yajl: $(FROM)/yajl_worker.c
$(TO)/yajl: PEER = $$(pkg-config --cflags --libs yajl)

# Renamed into place, since another run may be starting the old one.
$(TO)/codec $(TO)/jansson $(TO)/yajl: $(TO)/inputs \
		$(addprefix $(FROM)/,workload.c reference.c shapes.c storage.c)
	peer=$(PEER) && $(COMPILE) $(filter %.c,$^) $$peer -o $@.$$$$ && mv -f $@.$$$$ $@

# Changes when the compiler, the flags, hot_path.h or a source does, whatever the files' dates.
$(TO)/inputs: always
	mkdir -p $(TO)
	{ $(CC) --version; printf '%s\n' $(COMPILE); $(COMPILE) -E -dD $(FROM)/workload.c; \
		cksum $(FROM)/*.[ch] $(FROM)/workers.mk; } | cksum >$@.$$$$; \
	if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv -f $@.$$$$ $@; fi

DOTNET_SOURCES := $(wildcard $(FROM)/dotnet/*.cs)

$(TO)/dotnet/Suite.dll: $(TO)/dotnet/inputs
	bash $(FROM)/dotnet/compile.sh $@ $(DOTNET_SOURCES)

# The same for the SDK, HotPath.cs and the C# sources.
$(TO)/dotnet/inputs: always
	mkdir -p $(@D)
	{ dotnet --list-sdks; cat "$$HOT_PATH_BINDINGS/HotPath.cs" $(FROM)/dotnet/*; } | cksum >$@.$$$$; \
	if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv -f $@.$$$$ $@; fi
