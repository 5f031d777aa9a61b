#include "trace/symbols/symbol.h"

#include "base/text.h"

#include <string.h>

// Without this, libiberty declares a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

struct symbol *symbol_new(void)
{
	struct symbol *symbol = g_new0(struct symbol, 1);
	symbol->frames = g_array_new(FALSE, FALSE, sizeof(struct symbol_frame));
	return symbol;
}

void symbol_free(struct symbol *symbol)
{
	g_array_unref(symbol->frames);
	g_free(symbol);
}

void symbol_add_frame(struct symbol *symbol, const char *function, const char *file, uint32_t line)
{
	struct symbol_frame frame = { text_intern(function), text_intern(file), line, NULL };
	g_array_append_val(symbol->frames, frame);
}

const char *symbol_readable_name(const char *linker_name)
{
	static const char *const suffixes[] = { "@",	  ".constprop.", ".isra.",
						".part.", ".lto_priv.",	 ".llvm.",
						".cold.", ".localalias", ".__uniq." };
	g_autofree char *name = g_strdup(linker_name);
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		char *found = strstr(name, suffixes[i]);
		if (found && found != name)
			*found = '\0';
	}
	if (g_str_has_suffix(name, ".cold"))
		*strrchr(name, '.') = '\0';

	// Parameters stay, so that overloads are told apart.
	char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	const char *readable = text_intern(demangled ? demangled : name);
	free(demangled);
	return readable;
}
