#include "stats/attribution.h"

#include "base/text.h"
#include "model/sites.h"

#include <string.h>

// A function with this many samples on one side is not missing from the other by chance.
#define SURELY_SEEN_SAMPLES 6
#define AS_GOOD_AS_EXACT 1e15 // samples

// The frame that a stack's weight is laid to: one that the program's author can change.
static uint32_t blamed_node(const struct profile *profile, uint32_t node)
{
	bool is_in_kernel =
		node && !strcmp(profile_node_function(profile, node)->module, "[kernel]");
	if (profile->kind == PROFILE_ALLOCATIONS || sites_is_label(profile, node) ||
	    (profile->kind == PROFILE_WALL && is_in_kernel))
		return sites_own_frame(profile, node);
	for (uint32_t at = node; at != PROFILE_ROOT; at = profile_node(profile, at)->parent) {
		const struct function *function = profile_node_function(profile, at);
		// A JIT compiler inlines a library's methods differently from one run to the next.
		bool is_borrowed = function->origin == ORIGIN_GENERATED && function->is_foreign &&
				   profile_node_frame(profile, at)->inlined;
		if (!is_borrowed && strcmp(function->module, "[kernel]") != 0)
			return at;
	}
	return node;
}

// The numbers that a compiler gives to closures, lambdas and clones, which an edit elsewhere moves.
static const char *const numberings[][2] = {
	{ "(\\.(constprop|isra|part|cold|lto_priv|llvm|specialized)(\\.[0-9]+)?)+$", "" },
	{ " \\[clone [^]]*\\]", "" },
	{ "@[0-9]+(-[0-9]+)?", "@*" },				       // F#
	{ "(>b__|>d__|__DisplayClass|>g__\\w+\\|)[0-9_]+", "\\1*" },   // C#
	{ "\\$\\$Lambda[$0-9]*([/.](0x)?[0-9a-f]{6,})?", "$$Lambda" }, // Java
	{ "\\$(_?)[0-9]+\\b", "$\\1*" },			       // Java, Clang
	{ "#[0-9]+}", "#*}" },					       // GCC, Rust
	{ "\\.func[0-9]+(\\.[0-9]+)*", ".func*" },		       // Go
	{ "(\\.[cm]?[jt]sx?):[0-9]+(:[0-9]+)?", "\\1:*" },	       // Node
};

// What a function is called when its number, or its offset, cannot be relied on. Interned.
static const char *family_of(const struct function *function)
{
	static GRegex *patterns[G_N_ELEMENTS(numberings)];
	const char *module = function->module;
	g_autofree char *name =
		function->unnamed ? g_strconcat("unnamed code", *module ? " in " : "", module, NULL)
				  : g_strdup(function->name);
	for (size_t i = 0; i < G_N_ELEMENTS(numberings) && !function->unnamed; i++) {
		if (!patterns[i])
			patterns[i] = g_regex_new(numberings[i][0], G_REGEX_RAW, 0, NULL);
		g_autofree char *before = name;
		name = g_regex_replace(patterns[i], before, -1, 0, numberings[i][1], 0, NULL);
	}
	return text_intern(name);
}

// Adds the families in which `profile` has a busy function that `other` lacks.
static void find_shifted_families(const struct profile *profile, const struct profile *other,
				  GHashTable *families)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < other->functions->len; i++)
		g_hash_table_add(known, (void *)profile_function(other, i)->name);

	g_autofree uint64_t *samples = g_new0(uint64_t, profile->functions->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		uint32_t node = blamed_node(profile, tally->node);
		if (node != PROFILE_ROOT)
			samples[profile_node_frame(profile, node)->function] += tally->samples;
	}
	for (guint i = 0; i < profile->functions->len; i++) {
		const struct function *function = profile_function(profile, i);
		if (samples[i] >= SURELY_SEEN_SAMPLES &&
		    !g_hash_table_contains(known, function->name))
			g_hash_table_insert(families, (void *)family_of(function), NULL);
	}
}

// A shifted family counts as one function. If HEAD has just one member, that gives it its name.
static void name_functions(struct attribution *attribution)
{
	g_autoptr(GHashTable) shifted = g_hash_table_new(NULL, NULL);
	find_shifted_families(attribution->profiles[BASE], attribution->profiles[HEAD], shifted);
	find_shifted_families(attribution->profiles[HEAD], attribution->profiles[BASE], shifted);

	for (int side = HEAD; side >= BASE; side--) {
		const struct profile *profile = attribution->profiles[side];
		const char **names = attribution->names[side] =
			g_new(const char *, profile->functions->len);
		for (guint i = 0; i < profile->functions->len; i++) {
			const struct function *function = profile_function(profile, i);
			const char *family =
				g_hash_table_size(shifted) ? family_of(function) : NULL;
			void *member;
			bool is_shifted =
				g_hash_table_lookup_extended(shifted, family, NULL, &member);
			names[i] = is_shifted ? family : function->name;
			if (!is_shifted || side != HEAD)
				continue;
			bool is_sole = !function->unnamed && (!member || member == function->name);
			g_hash_table_insert(shifted, (void *)family,
					    (void *)(is_sole ? function->name : family));
		}
	}
	for (enum side side = BASE; side < SIDES; side++) {
		for (guint i = 0; i < attribution->profiles[side]->functions->len; i++) {
			const char *member =
				g_hash_table_lookup(shifted, attribution->names[side][i]);
			attribution->names[side][i] = member ? member : attribution->names[side][i];
		}
	}
}

static void add_side(struct attribution *attribution, enum side side)
{
	const struct profile *profile = attribution->profiles[side];
	double squares = 0;
	bool is_exact = profile->kind == PROFILE_ALLOCATIONS;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		uint32_t node = blamed_node(profile, tally->node);
		double share = (double)tally->weight / (double)MAX(profile->weight, 1);
		squares += share * share / (double)MAX(tally->samples, 1);
		is_exact &= tally->calls == tally->samples;
		bool has_label = profile->kind == PROFILE_ALLOCATIONS
					 ? sites_is_label(profile, tally->node)
					 : sites_is_off_cpu(profile, tally->node);
		const char *name = attribution_name(attribution, side, node);
		struct attributed_stack stack = {
			side, node, name, share, .end = tally->node, .leaf = name
		};
		if (has_label)
			stack.label = profile_node_function(profile, tally->node)->name;
		if (node != PROFILE_ROOT)
			g_array_append_val(attribution->stacks, stack);
	}
	// Kish, Survey Sampling, 1965
	attribution->samples[side] = is_exact || !squares ? AS_GOOD_AS_EXACT : 1 / squares;
}

struct attribution *attribution_new(struct profile *const profiles[SIDES])
{
	struct attribution *attribution = g_new0(struct attribution, 1);
	attribution->profiles[BASE] = profiles[BASE];
	attribution->profiles[HEAD] = profiles[HEAD];
	attribution->stacks = g_array_new(FALSE, FALSE, sizeof(struct attributed_stack));
	name_functions(attribution);
	add_side(attribution, BASE);
	add_side(attribution, HEAD);
	return attribution;
}

void attribution_free(struct attribution *attribution)
{
	g_free(attribution->names[BASE]);
	g_free(attribution->names[HEAD]);
	g_array_unref(attribution->stacks);
	g_free(attribution);
}

const char *attribution_name(const struct attribution *attribution, enum side side, uint32_t node)
{
	if (node == PROFILE_ROOT)
		return NULL;
	return attribution
		->names[side][profile_node_frame(attribution->profiles[side], node)->function];
}

void attribution_climb(const struct attribution *attribution, struct attributed_stack *stack)
{
	stack->callee = stack->name;
	stack->node = profile_node(attribution->profiles[stack->side], stack->node)->parent;
	stack->name = attribution_name(attribution, stack->side, stack->node);
}

GArray *attribution_stacks_of(const struct attribution *attribution, const char *name)
{
	GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct attributed_stack));
	FOR_EACH_STACK(at, attribution->stacks)
		if (at->name == name)
			g_array_append_vals(stacks, at, 1);
	return stacks;
}
