#include "trace/symbols/placement.h"

#include "trace/symbols/code_digest.h"

#include <string.h>

#define HOT_SHARE 0.95
#define CACHE_LINE 64

enum role {
	ROLE_NONE,
	ROLE_CALLER, // is on a stack that ends in a hot function
	ROLE_HOT,
};

struct inquiry {
	const struct module_set *const *modules;
	GHashTable *layouts; // by module
	struct placement found;
};

// The function that a stack's innermost frame was compiled into.
static uint32_t real_function(const struct profile *profile, uint32_t node)
{
	while (profile_node_frame(profile, node)->inlined &&
	       profile_node(profile, node)->parent != PROFILE_ROOT)
		node = profile_node(profile, node)->parent;
	return profile_node_frame(profile, node)->function;
}

static void mark_hot(const struct profile *profile, enum role *roles)
{
	g_autofree uint64_t *weights = g_new0(uint64_t, profile->functions->len);
	uint64_t total = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		if (tally->node == PROFILE_ROOT)
			continue;
		uint32_t function = real_function(profile, tally->node);
		if (strcmp(profile_function(profile, function)->module, KERNEL_MODULE) != 0) {
			weights[function] += tally->weight;
			total += tally->weight;
		}
	}
	for (uint64_t held = 0; (double)held < HOT_SHARE * (double)total;) {
		guint hottest = 0;
		for (guint i = 1; i < profile->functions->len; i++)
			if (weights[i] > weights[hottest])
				hottest = i;
		roles[hottest] = ROLE_HOT;
		held += weights[hottest];
		weights[hottest] = 0;
	}
}

static void mark_callers(const struct profile *profile, enum role *roles)
{
	for (guint i = 0; i < profile->tallies->len; i++) {
		uint32_t node = g_array_index(profile->tallies, struct tally, i).node;
		if (node == PROFILE_ROOT || roles[real_function(profile, node)] != ROLE_HOT)
			continue;
		for (; node != PROFILE_ROOT; node = profile_node(profile, node)->parent) {
			uint32_t function = real_function(profile, node);
			if (!roles[function] && *profile_function(profile, function)->module)
				roles[function] = ROLE_CALLER;
		}
	}
}

// NULL unless exactly one file has the label.
static const struct module *module_labelled(const struct module_set *modules, const char *label)
{
	const GPtrArray *list = module_set_list(modules);
	const struct module *found = NULL;
	for (guint i = 0; i < list->len; i++) {
		const struct module *module = list->pdata[i];
		if (strcmp(module->label, label) != 0)
			continue;
		if (found && strcmp(found->identity, module->identity) != 0)
			return NULL;
		if (!found || !g_hash_table_size(found->symbols))
			found = module;
	}
	return found && found->binary ? found : NULL;
}

static const struct layout *layout_of(struct inquiry *inquiry, const struct module *module)
{
	if (!g_hash_table_contains(inquiry->layouts, module))
		g_hash_table_insert(inquiry->layouts, (void *)module,
				    binary_layout(module->binary));
	return g_hash_table_lookup(inquiry->layouts, module);
}

// The linker's names behind one name of a profile: overloads and clones share theirs. NULL if a
// sample lay outside every symbol.
static GHashTable *linker_names(const struct module *module, const struct layout *layout,
				const char *name)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	GHashTableIter each;
	g_hash_table_iter_init(&each, module->symbols);
	for (void *offset, *value; g_hash_table_iter_next(&each, &offset, &value);) {
		const struct symbol *symbol = value;
		if (strcmp(g_array_index(symbol->frames, struct symbol_frame, 0).function, name) !=
		    0)
			continue;
		const struct item *item = layout_item_at(
			layout, binary_address(module->binary, GPOINTER_TO_SIZE(offset)));
		if (!item)
			return NULL;
		g_hash_table_add(names, (void *)item->name);
	}
	return g_hash_table_size(names) ? g_steal_pointer(&names) : NULL;
}

static enum hot_code compare_named(const struct layout *const layouts[SIDES], enum side side,
				   const char *name, enum role role)
{
	const struct item *items[] = { layout_item_named(layouts[BASE], name),
				       layout_item_named(layouts[HEAD], name) };
	struct code_digest digests[SIDES] = { 0 };
	for (enum side each = BASE; each < SIDES; each++)
		if (items[each] ? !code_digest_of(layouts[each], items[each], &digests[each])
				: each == side)
			return HOT_CODE_UNKNOWN;
	if (!items[side_other(side)] || digests[BASE].instructions != digests[HEAD].instructions)
		return role == ROLE_HOT ? HOT_CODE_OTHER : HOT_CODE_OTHER_CALLER;
	if (digests[BASE].data != digests[HEAD].data)
		return HOT_CODE_OTHER_DATA;
	return role == ROLE_HOT && (items[BASE]->span.start - items[HEAD]->span.start) % CACHE_LINE
		       ? HOT_CODE_MOVED
		       : HOT_CODE_SAME;
}

static enum hot_code compare_function(struct inquiry *inquiry, enum side side,
				      const struct function *function, enum role role)
{
	const struct module *modules[] = {
		module_labelled(inquiry->modules[BASE], function->module),
		module_labelled(inquiry->modules[HEAD], function->module)
	};
	if (!modules[BASE] || !modules[HEAD])
		return HOT_CODE_UNKNOWN;
	// The linker's stubs are followed from the calls that go through them.
	if (!strcmp(modules[BASE]->identity, modules[HEAD]->identity) ||
	    !strcmp(function->name, "[plt]"))
		return HOT_CODE_SAME;

	const struct layout *layouts[] = { layout_of(inquiry, modules[BASE]),
					   layout_of(inquiry, modules[HEAD]) };
	g_autoptr(GHashTable) names = linker_names(modules[side], layouts[side], function->name);
	if (!names)
		return HOT_CODE_UNKNOWN;
	enum hot_code most = HOT_CODE_SAME;
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (void *name; g_hash_table_iter_next(&each, &name, NULL);) {
		enum hot_code code = compare_named(layouts, side, name, role);
		most = MAX(most, code);
	}
	return most;
}

static void compare_side(struct inquiry *inquiry, enum side side, const struct profile *profile)
{
	g_autofree enum role *roles = g_new0(enum role, profile->functions->len);
	mark_hot(profile, roles);
	mark_callers(profile, roles);
	bool has_any = false;
	for (guint i = 0; i < profile->functions->len && inquiry->found.code != HOT_CODE_OTHER;
	     i++) {
		const struct function *function = profile_function(profile, i);
		enum hot_code code = roles[i] ? compare_function(inquiry, side, function, roles[i])
					      : HOT_CODE_SAME;
		has_any |= roles[i] != ROLE_NONE;
		if (code > inquiry->found.code)
			inquiry->found = (struct placement){ code, function->name };
	}
	if (!has_any)
		inquiry->found.code = MAX(inquiry->found.code, HOT_CODE_UNKNOWN);
}

struct placement placement_compare(const struct profile *const profiles[SIDES],
				   const struct module_set *const modules[SIDES])
{
	g_autoptr(GHashTable) layouts =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)layout_free);
	struct inquiry inquiry = { .modules = modules, .layouts = layouts };
	compare_side(&inquiry, HEAD, profiles[HEAD]);
	compare_side(&inquiry, BASE, profiles[BASE]);
	return inquiry.found;
}
