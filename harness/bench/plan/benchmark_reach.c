#include "bench/plan/benchmark_reach.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

struct search {
	struct benchmark_reach *reach;
	const GPtrArray *sources;
	GHashTable *homes; // the set of the sources that have the benchmark itself
	GHashTable *used;  // the set of the words of its parts
};

static void add_all(GHashTable *to, GHashTable *from)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, from);
	for (void *word; g_hash_table_iter_next(&each, &word, NULL);)
		g_hash_table_add(to, word);
}

static void take(struct search *search, struct definition *one, struct source *source)
{
	g_hash_table_insert(search->reach->parts, one, source);
	add_all(search->used, one->words);
	if (one->owner)
		g_hash_table_add(search->used, (void *)one->owner);
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strstr(at, word)); at++) {
		char before = at > text ? at[-1] : ' ', after = at[strlen(word)];
		if (!g_ascii_isalnum(before) && before != '_' && !g_ascii_isalnum(after) &&
		    after != '_')
			return true;
	}
	return false;
}

// The function's name, as far as the operation's tells it.
static const char *function_of(const struct bench_case *bench_case)
{
	const char *operation = bench_case->operation;
	g_autofree char *name = g_strdup(operation);
	if (!bench_case->program->is_of_suite)
		return text_intern(g_strdelimit(name, "-", '_'));
	if (bench_case->program->runtime == RUNTIME_NATIVE)
		name[strcspn(name, "<")] = '\0';
	const char *last = name + strlen(name);
	while (last > name && !strchr(".:", last[-1]))
		last--;
	return text_intern(last);
}

// Several may have one name. The case's name also has its class, its package or its fixture.
static int likeness(const struct definition *one, const struct source *source, char **hints)
{
	int count = 0;
	for (; *hints; hints++)
		count += has_word(source->path, *hints) || !g_strcmp0(one->owner, *hints) ||
			 (!one->name && !one->owner && !g_ascii_isdigit(**hints) &&
			  has_word(one->text, *hints));
	return count;
}

static void take_own(struct search *search, const struct bench_case *bench_case)
{
	const char *function = function_of(bench_case);
	g_autofree char *name = case_name(bench_case->operation, bench_case->scenario);
	g_auto(GStrv) hints = g_strsplit_set(name, "./<>", -1);
	for (char **hint = hints; *hint; hint++)
		if (g_str_equal(*hint, function))
			**hint = '\0';
		else if (bench_case->program->runtime == RUNTIME_DOTNET)
			g_hash_table_add(search->used, (void *)text_intern(*hint));
	g_autoptr(GHashTable) best = g_hash_table_new(NULL, NULL);
	int most = 0;
	for (guint i = 0; i < search->sources->len; i++) {
		struct source *source = search->sources->pdata[i];
		if (!strstr(source->text, function) && !strstr(source->text, bench_case->operation))
			continue;
		const GPtrArray *definitions = benchmark_files_definitions(source);
		for (guint j = 0; j < definitions->len; j++) {
			struct definition *one = definitions->pdata[j];
			bool registers = !one->name || (one->is_harness && !one->owner &&
							source->language == LANGUAGE_C);
			if (one->name != function &&
			    !(registers && has_word(one->text, function)) &&
			    !(one->is_harness &&
			      g_hash_table_contains(one->strings, bench_case->operation)))
				continue;
			int count = likeness(one, source, hints);
			if (count > most)
				g_hash_table_remove_all(best);
			most = MAX(most, count);
			if (count == most)
				g_hash_table_insert(best, one, source);
		}
	}
	struct definition *one;
	struct source *source;
	FOR_ENTRIES(best, one, source) {
		take(search, one, source);
		g_hash_table_add(search->homes, source);
	}
}

// A name that is made at run time could be any benchmark's.
static void take_any(struct search *search, const struct program *program)
{
	g_autofree char *run = text_command_line(program->run);
	bool names_its_files = !program->is_of_suite || program->runtime == RUNTIME_NODE;
	for (guint i = 0; i < search->sources->len; i++) {
		struct source *source = search->sources->pdata[i];
		bool is_named = has_word(run, basename(source->path)) ||
				has_word(program->build ?: "", basename(source->path));
		if (names_its_files && !is_named)
			continue;
		const GPtrArray *definitions = benchmark_files_definitions(source);
		for (guint j = 0; j < definitions->len; j++) {
			struct definition *one = definitions->pdata[j];
			if (one->is_harness || names_its_files) {
				take(search, one, source);
				g_hash_table_add(search->homes, source);
			}
		}
	}
}

static bool is_in_sight(const struct search *search, const struct source *source,
			const struct source *home)
{
	if (source == home || source->language != home->language)
		return source == home;
	size_t folder = basename(source->path) - source->path;
	bool is_at_or_above = !strncmp(source->path, home->path, folder);
	if (source->language == LANGUAGE_GO)
		return is_at_or_above && !strchr(home->path + folder, '/');
	if (source->language == LANGUAGE_RUST)
		return !pattern_fits(CRITERION_MACRO, source->text);
	if (source->language != LANGUAGE_PYTHON)
		return source->language == LANGUAGE_CSHARP ||
		       (source->language == LANGUAGE_C &&
			!pattern_fits("\\b(BENCHMARK(?!_MAIN)\\w*|HP_OPERATION) ?\\(",
				      source->text));
	g_autofree char *module = g_strndup(source->path, strlen(source->path) - strlen(".py"));
	if (g_str_has_suffix(module, "/__init__"))
		*strrchr(module, '/') = '\0';
	return g_str_equal(basename(module), "conftest")
		       ? is_at_or_above
		       : g_hash_table_contains(search->used, text_intern(basename(module)));
}

static bool is_used(const struct search *search, const struct definition *one)
{
	return (!one->owner || g_hash_table_contains(search->used, one->owner)) &&
	       (one->is_implied || g_hash_table_contains(search->used, one->name));
}

// Gives whether it found any more.
static bool take_named(struct search *search)
{
	guint before = g_hash_table_size(search->reach->parts);
	for (guint i = 0; i < search->sources->len; i++) {
		struct source *source = search->sources->pdata[i], *home, *same;
		bool is_seen = false;
		FOR_ENTRIES(search->homes, home, same)
			is_seen = is_seen || is_in_sight(search, source, home);
		const GPtrArray *definitions = is_seen ? benchmark_files_definitions(source) : NULL;
		for (guint j = 0; definitions && j < definitions->len; j++)
			if (is_used(search, definitions->pdata[j]) &&
			    !g_hash_table_contains(search->reach->parts, definitions->pdata[j]))
				take(search, definitions->pdata[j], source);
	}
	return g_hash_table_size(search->reach->parts) > before;
}

// A timed function that is no part of the harness may be the code under test, with all it names.
static void find_measured(struct benchmark_reach *reach)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct definition *one;
	struct source *source;
	FOR_ENTRIES(reach->parts, one, source)
		if (one->is_harness || !one->has_code || !one->name || one->is_implied)
			add_all(reach->timed, one->timed);
	for (guint count = G_MAXUINT; count != g_hash_table_size(reach->measured);) {
		count = g_hash_table_size(reach->measured);
		FOR_ENTRIES(reach->parts, one, source) {
			bool is_timed = source->language == LANGUAGE_OTHER ||
					g_hash_table_contains(reach->timed, one->name);
			if (one->is_harness || !((is_timed && one->has_code) ||
						 g_hash_table_contains(named, one->name)))
				continue;
			g_hash_table_add(reach->measured, one);
			add_all(named, one->words);
		}
	}
	add_all(reach->timed, named);
}

void benchmark_reach_find(struct benchmark_reach *reach, const GPtrArray *sources,
			  const struct bench_case *bench_case)
{
	*reach = (struct benchmark_reach){ g_hash_table_new(NULL, NULL),
					   g_hash_table_new(NULL, NULL),
					   g_hash_table_new(NULL, NULL) };
	g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL),
			      used = g_hash_table_new(NULL, NULL);
	struct search search = { reach, sources, homes, used };
	take_own(&search, bench_case);
	if (!g_hash_table_size(homes))
		take_any(&search, bench_case->program);
	while (take_named(&search))
		continue;
	find_measured(reach);
}

void benchmark_reach_cleanup(struct benchmark_reach *reach)
{
	g_clear_pointer(&reach->parts, g_hash_table_unref);
	g_clear_pointer(&reach->measured, g_hash_table_unref);
	g_clear_pointer(&reach->timed, g_hash_table_unref);
}
