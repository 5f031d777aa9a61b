#include "bench/project/selection.h"

#include "base/text.h"
#include "bench/project/listing.h"

#include <fnmatch.h>
#include <string.h>

#define MOST_LISTED 12

static const char *nearest_in(const char *typed, const GPtrArray *names)
{
	return text_nearest(typed, (const char *const *)names->pdata, names->len);
}

char *selection_list(const GPtrArray *names)
{
	GString *list = g_string_new(NULL);
	for (guint i = 0; i < MIN(names->len, MOST_LISTED); i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
	if (names->len > MOST_LISTED)
		g_string_append_printf(list, " and %u more", names->len - MOST_LISTED);
	return g_string_free(list, FALSE);
}

static struct error *no_cases(const struct catalog *catalog)
{
	// Its suites were left unbuilt, since their names rule out what was typed.
	if (catalog->suites->len)
		return error_hint(error_new(FAULT_INPUT, "no case has that name"),
				  "a suite's cases start with its name, such as \"%s.\"; see them "
				  "with: profile-hot-path list",
				  g_array_index(catalog->suites, struct suite, 0).name);
	return error_hint(error_new(FAULT_INPUT, "the project declares no cases"),
			  "declare a worker and a scenario in scenarios/*.lua");
}

static bool has_scenario(const struct catalog *catalog, const char *pattern)
{
	for (guint i = 0; i < catalog->cases->len; i++) {
		const char *name = catalog_at(catalog, i)->scenario;
		if (!strcmp(pattern, name) || !fnmatch(pattern, name, 0))
			return true;
	}
	return false;
}

static struct error *unmatched(const struct catalog *catalog, const char *pattern)
{
	if (!catalog->cases->len)
		return no_cases(catalog);
	struct error *err = error_new(FAULT_INPUT, "no case matches \"%s\"", pattern);
	if (has_scenario(catalog, pattern))
		return error_hint(err, "a case is operation/scenario: did you mean \"*/%s\"?",
				  pattern);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; strchr(pattern, '/') && i < catalog->cases->len; i++) {
		const struct bench_case *each = catalog_at(catalog, i);
		g_ptr_array_add(names, g_strjoin("/", each->operation, each->scenario, NULL));
	}
	const char *nearest = nearest_in(pattern, names->len ? names : catalog->names);
	if (nearest && strcmp(nearest, pattern) != 0)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	return error_hint(err, "see the cases with: profile-hot-path list");
}

static struct error *excluded(const struct bench_case *one)
{
	return error_hint(error_new(FAULT_INPUT, "%s/%s is excluded at %s", one->operation,
				    one->scenario, one->origin),
			  "to run it, take it out of exclude");
}

// Whether it stands for a broken part, which may have a case that the pattern matches.
static bool may_hide(const struct bench_case *one, const char *pattern)
{
	if (!one->program->broken)
		return false;
	g_autofree char *prefix =
		g_strndup(one->operation, strlen(one->operation) - strlen(LISTING_BROKEN));
	return case_could_start(pattern, prefix);
}

// `named` is the operation that the pattern starts with, if it starts with one.
static bool is_match(const char *pattern, const struct operation *named,
		     const struct bench_case *one)
{
	if (!named)
		return case_fits(pattern, one) || may_hide(one, pattern);
	const char *slash = strchr(pattern, '/');
	if (one->operation != named->name || !slash)
		return one->operation == named->name;
	// The operation's own name may have a glob's signs, or be an alias.
	struct bench_case unnamed = *one;
	unnamed.operation = "";
	return case_fits(slash, &unnamed);
}

// Sets the flag of each case that matches.
static struct error *mark_matches(const struct catalog *catalog, const char *pattern,
				  bool takes_excluded, bool *chosen)
{
	const char *slash = strchrnul(pattern, '/');
	g_autofree char *head = g_strndup(pattern, slash - pattern);
	const struct operation *named = g_hash_table_lookup(catalog->operations, head);
	// A script may pass thousands of whole names.
	const struct bench_case *exact = named && *slash && case_is_literal(pattern)
						 ? catalog_find(catalog, named->name, slash + 1)
						 : NULL;
	const struct bench_case *best = exact;
	if (exact)
		chosen[exact - catalog_at(catalog, 0)] = true;
	for (guint i = 0; !exact && i < catalog->cases->len; i++) {
		if (!is_match(pattern, named, catalog_at(catalog, i)))
			continue;
		chosen[i] = true;
		if (!best || best->is_excluded)
			best = catalog_at(catalog, i);
	}
	if (!best || (best->is_excluded && best->program->broken && !takes_excluded))
		return unmatched(catalog, pattern);
	return best->is_excluded && !takes_excluded ? excluded(best) : NULL;
}

struct error *selection_match(const struct catalog *catalog, const char *const *patterns,
			      bool takes_excluded, GPtrArray *cases)
{
	bool all = !patterns || !*patterns;
	g_autofree bool *chosen = g_new0(bool, catalog->cases->len);
	for (; !all && *patterns; patterns++)
		TRY(mark_matches(catalog, *patterns, takes_excluded, chosen));
	for (guint i = 0; i < catalog->cases->len; i++)
		if ((all || chosen[i]) && (takes_excluded || !catalog_at(catalog, i)->is_excluded))
			g_ptr_array_add(cases, (void *)catalog_at(catalog, i));
	return NULL;
}

static struct error *unknown_operation(const struct catalog *catalog, const char *typed)
{
	for (guint i = 0; i < catalog->cases->len; i++)
		if (may_hide(catalog_at(catalog, i), typed) && !catalog_at(catalog, i)->is_excluded)
			return error_copy(catalog_at(catalog, i)->program->broken);
	if (!catalog->names->len)
		return no_cases(catalog);
	struct error *err = error_new(FAULT_INPUT, "unknown operation \"%s\"", typed);
	const char *nearest = nearest_in(typed, catalog->names);
	if (nearest)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	g_autofree char *list = selection_list(catalog->names);
	if (catalog->suites->len)
		return error_hint(err, "the operations are: %s", list);
	return error_hint(err, "declare it in scenarios/*.lua; the operations there are: %s", list);
}

// `scenarios` are those that the operation has.
static struct error *missing_scenario(const struct catalog *catalog, const char *operation,
				      const char *typed, const GPtrArray *scenarios)
{
	g_autofree char *list = selection_list(scenarios);
	struct error *err;
	if (!typed) {
		err = error_new(FAULT_INPUT, "\"%s\" has several scenarios, and no default one",
				operation);
		return error_hint(err, "name one, or set default_scenario under [project]: %s",
				  list);
	}
	if (has_scenario(catalog, typed) && !strpbrk(typed, "*?")) {
		err = error_new(FAULT_INPUT, "the scenario \"%s\" is not declared for \"%s\"",
				typed, operation);
	} else {
		err = error_new(FAULT_INPUT, "unknown scenario \"%s\"", typed);
		const char *nearest = nearest_in(typed, scenarios);
		if (nearest)
			return error_hint(err, "did you mean \"%s\"?", nearest);
	}
	return error_hint(err, "the scenarios of \"%s\" are: %s", operation, list);
}

struct error *selection_find(const struct catalog *catalog, const char *operation,
			     const char *scenario, const char *default_scenario,
			     const struct bench_case **out)
{
	const struct operation *named = g_hash_table_lookup(catalog->operations, operation);
	if (!named)
		return unknown_operation(catalog, operation);
	const char *wanted = scenario ? scenario : default_scenario;
	const struct bench_case *found = wanted ? catalog_find(catalog, named->name, wanted) : NULL;
	for (guint i = 0; wanted && !found && i < catalog->cases->len; i++) {
		const struct bench_case *each = catalog_at(catalog, i);
		if (each->operation == named->name && !g_strcmp0(each->former_scenario, wanted))
			found = each;
	}
	if (!found) {
		g_autoptr(GPtrArray) scenarios = g_ptr_array_new();
		for (guint i = 0; i < catalog->cases->len; i++)
			if (catalog_at(catalog, i)->operation == named->name)
				g_ptr_array_add(scenarios,
						(char *)catalog_at(catalog, i)->scenario);
		if (!scenarios->len)
			return error_hint(
				error_new(FAULT_INPUT, "\"%s\" has no scenario", operation),
				"add scenario { name = \"...\", operations = { \"%s\" } }",
				named->name);
		if (!scenario && wanted && scenarios->len > 1 && !has_scenario(catalog, wanted))
			return error_wrap(missing_scenario(catalog, operation, wanted, scenarios),
					  "default_scenario in hot-path.ini");
		if (scenario || scenarios->len > 1)
			return missing_scenario(catalog, operation, scenario, scenarios);
		found = catalog_find(catalog, named->name, scenarios->pdata[0]);
	}
	*out = found;
	return found->is_excluded ? excluded(found) : NULL;
}
