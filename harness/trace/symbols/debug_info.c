#include "trace/symbols/debug_info.h"

#include "base/span.h"
#include "base/text.h"

#include <dwarf.h>

#define DEEPEST_SCOPE 256

// libdw's own look-ups need .debug_aranges, which Clang does not write, and walk a whole unit for
// each address. So units are indexed here, and their functions when first wanted.
struct scope {
	struct span span;
	Dwarf_Die die;
};

struct debug_info {
	GArray *units;	       // of struct scope
	GHashTable *functions; // a unit's DIE -> GArray of struct scope
};

static void add_ranges(GArray *scopes, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		struct scope scope = { { start, end, 0 }, *die };
		// Code that the linker dropped is left at address 0.
		if (start)
			g_array_append_val(scopes, scope);
	}
}

struct debug_info *debug_info_new(Dwarf *dwarf)
{
	struct debug_info *info = g_new(struct debug_info, 1);
	info->units = g_array_new(FALSE, FALSE, sizeof(struct scope));
	info->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	Dwarf_Die die;
	uint8_t type;
	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL);)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_ranges(info->units, &die);
	span_sort(info->units);
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	g_array_unref(info->units);
	g_hash_table_unref(info->functions);
	g_free(info);
}

// Functions hide in namespaces, classes and, as lambdas, in other functions.
static void add_functions(GArray *functions, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	if (depth > DEEPEST_SCOPE || dwarf_child(parent, &die))
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(functions, &die);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			add_functions(functions, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static GArray *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(info->functions, unit->addr);
	if (functions)
		return functions;
	functions = g_array_new(FALSE, FALSE, sizeof(struct scope));
	uint8_t type;
	Dwarf_Die split;
	bool is_split = !dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
			type == DW_UT_skeleton && split.addr;
	add_functions(functions, is_split ? &split : unit, 0);
	span_sort(functions);
	g_hash_table_insert(info->functions, unit->addr, functions);
	return functions;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static void set_place(struct symbol *symbol, Dwarf_Die *unit, const char *file, uint32_t line)
{
	if (!file)
		return;
	const char *folder = text_of(unit, DW_AT_comp_dir);
	g_autofree char *path =
		g_path_is_absolute(file) || (folder && g_path_is_absolute(folder))
			? g_canonicalize_filename(file, folder && *folder == '/' ? folder : "/")
			: g_strdup(file);
	struct symbol_frame *frame =
		&g_array_index(symbol->frames, struct symbol_frame, symbol->frames->len - 1);
	frame->file = text_intern(path);
	frame->line = line;
}

static void add_inlined(struct symbol *symbol, Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) &&
	    !dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		set_place(symbol, unit, dwarf_filesrc(files, file, NULL, NULL), line);

	// In C, a linkage name is an alias such as __GI_memcpy; only a mangled one says more.
	const char *name = text_of(call, DW_AT_linkage_name);
	if (!name || !(g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R")))
		name = text_of(call, DW_AT_name);
	if (name)
		symbol_add_frame(symbol, symbol_readable_name(name), NULL, 0);
}

// Moves `scope` to its child that holds the address, if one does.
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

void debug_info_describe(struct debug_info *info, uint64_t address, struct symbol *symbol)
{
	struct scope *unit = span_find(info->units, address, NULL);
	if (!unit)
		return;
	const struct scope *function = span_find(functions_of(info, &unit->die), address, NULL);
	if (function)
		for (Dwarf_Die scope = function->die; descend(&scope, address);)
			if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
				add_inlined(symbol, &unit->die, &scope);

	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	int number;
	if (line && !dwarf_lineno(line, &number))
		set_place(symbol, &unit->die, dwarf_linesrc(line, NULL, NULL), number);
}
