#include "store/merge.h"

#include "store/comparison_json.h"
#include "store/json.h"

#include <string.h>

#define MOST_MISSING_NAMED 10

// One file, which holds a result or a comparison.
struct part {
	const char *path;
	struct result *result;
	struct comparison *comparison;
	struct shard shard;
	const char *commits[SIDES];
	GPtrArray *cases; // borrowed
};

static void part_clear(void *data)
{
	struct part *part = data;
	result_free(part->result);
	comparison_free(part->comparison);
}

static struct error *part_load(struct part *part)
{
	json_auto_t *document = NULL;
	TRY(json_document_load(part->path, RESULT_MOST_BYTES, &document));
	if (comparison_is_json(document)) {
		TRY(error_wrap(comparison_from_json(document, &part->comparison), "%s",
			       part->path));
		part->shard = part->comparison->shard;
		part->cases = part->comparison->cases;
		for (enum side side = BASE; side < SIDES; side++)
			part->commits[side] = part->comparison->sides[side].commit;
	} else {
		TRY(error_wrap(result_from_json(document, &part->result), "%s", part->path));
		part->shard = part->result->shard;
		part->cases = part->result->cases;
		part->commits[HEAD] = part->result->commit;
	}
	if (!part->shard.count)
		return error_hint(
			error_new(FAULT_INPUT, "%s is a whole run, not a shard", part->path),
			"give only the files that were saved with --shard I/N");
	return NULL;
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *one = left, *other = right;
	int order = one->shard.index - other->shard.index;
	return order ? order : strcmp(one->path, other->path);
}

// What every shard of a run has in common, a phrase for each trait.
static GPtrArray *traits_of(const struct part *part)
{
	GPtrArray *traits = g_ptr_array_new_with_free_func(g_free);
	const struct comparison *comparison = part->comparison;
	g_ptr_array_add(traits, g_strdup_printf("is from %s", comparison ? "compare" : "bench"));
	g_ptr_array_add(traits, g_strdup_printf("is one of %d shards", part->shard.count));
	for (enum side side = BASE; side < SIDES; side++)
		g_ptr_array_add(
			traits,
			g_strdup_printf("has the %scommit %s", side == BASE ? "base " : "",
					part->commits[side] ? part->commits[side] : "unknown"));
	g_ptr_array_add(traits, g_strdup_printf("is of the matrix %s (%d cases)",
						part->shard.matrix, part->shard.matrix_cases));
	if (comparison) {
		g_ptr_array_add(traits, g_strdup_printf("has the metric %s",
							metric_names[comparison->metric]));
		g_ptr_array_add(traits, g_strdup(comparison->is_gate ? "is a gate" : "is no gate"));
	}
	return traits;
}

static struct error *check_related(const struct part *first, const struct part *part)
{
	g_autoptr(GPtrArray) expected = traits_of(first);
	g_autoptr(GPtrArray) found = traits_of(part);
	for (guint i = 0; i < MIN(expected->len, found->len); i++)
		if (strcmp(expected->pdata[i], found->pdata[i]) != 0)
			return error_hint(error_new(FAULT_INPUT, "%s %s, but %s %s", part->path,
						    (char *)found->pdata[i], first->path,
						    (char *)expected->pdata[i]),
					  "merge the shards of one run: the same command on the "
					  "same commit, with only the I of --shard I/N changed");
	return NULL;
}

static struct error *check_each_once(const struct part *parts, guint given)
{
	for (guint i = 1; i < given; i++)
		if (parts[i].shard.index == parts[i - 1].shard.index)
			return error_hint(error_new(FAULT_INPUT,
						    "shard %d/%d is repeated: %s and %s",
						    parts[i].shard.index, parts[i].shard.count,
						    parts[i - 1].path, parts[i].path),
					  "give each shard once");
	int count = parts->shard.count, missing = 0;
	g_autoptr(GString) names = g_string_new(NULL);
	for (int index = 1, at = 0; index <= count; index++) {
		if (at < (int)given && parts[at].shard.index == index)
			at++;
		else if (missing++ < MOST_MISSING_NAMED)
			g_string_append_printf(names, "%s%d/%d", names->len ? ", " : "", index,
					       count);
	}
	if (missing > MOST_MISSING_NAMED)
		g_string_append_printf(names, " and %d more", missing - MOST_MISSING_NAMED);
	if (missing)
		return error_hint(error_new(FAULT_INPUT, "%s %s %s missing",
					    missing == 1 ? "shard" : "shards", names->str,
					    missing == 1 ? "is" : "are"),
				  "see whether each job ran, and saved its file with --save");
	return NULL;
}

static char *name_at(const struct part *part, guint i)
{
	if (part->result) {
		const struct measurement *measurement = part->cases->pdata[i];
		return case_name(measurement->operation, measurement->scenario);
	}
	const struct case_change *change = part->cases->pdata[i];
	return case_name(change->operation, change->scenario);
}

// A case that went missing might have been the regression.
static struct error *check_cases(const struct part *parts, guint count)
{
	g_autoptr(GHashTable) homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (const struct part *part = parts; part < parts + count; part++) {
		for (guint i = 0; i < part->cases->len; i++) {
			g_autofree char *name = name_at(part, i);
			const char *home = g_hash_table_lookup(homes, name);
			if (home)
				return error_hint(error_new(FAULT_INPUT, "%s is in both %s and %s",
							    name, home, part->path),
						  "run those shards again");
			g_hash_table_insert(homes, g_steal_pointer(&name), (char *)part->path);
		}
		int due = shard_size(&part->shard);
		if ((int)part->cases->len != due)
			return error_hint(error_new(FAULT_INPUT,
						    "%s has %u of the %d cases of shard %d/%d",
						    part->path, part->cases->len, due,
						    part->shard.index, part->shard.count),
					  "run that shard again");
	}
	return NULL;
}

static int compare_measurements(const void *left, const void *right)
{
	const struct measurement *one = *(void *const *)left, *other = *(void *const *)right;
	int order = strverscmp(one->operation, other->operation);
	return order ? order : strverscmp(one->scenario, other->scenario);
}

static int compare_changes(const void *left, const void *right)
{
	const struct case_change *one = *(void *const *)left, *other = *(void *const *)right;
	int order = strverscmp(one->operation, other->operation);
	return order ? order : strverscmp(one->scenario, other->scenario);
}

static void move_cases(GPtrArray *to, GPtrArray *from)
{
	gsize count = 0;
	g_autofree void **cases = g_ptr_array_steal(from, &count);
	for (gsize i = 0; i < count; i++)
		g_ptr_array_add(to, cases[i]);
}

static const char *later(const char *date, const char *other)
{
	return g_strcmp0(date, other) < 0 ? other : date;
}

static struct result *join_results(struct part *parts, guint count)
{
	struct result *whole = g_steal_pointer(&parts->result);
	for (guint i = 1; i < count; i++) {
		const struct result *part = parts[i].result;
		whole->date = later(whole->date, part->date);
		// Only the last shards can be empty, and their hosts measured nothing.
		if (part->cases->len)
			host_join(&whole->host, &part->host);
		move_cases(whole->cases, part->cases);
	}
	g_ptr_array_sort(whole->cases, compare_measurements);
	whole->shard = (struct shard){ 0 };
	return whole;
}

static struct comparison *join_comparisons(struct part *parts, guint count)
{
	struct comparison *whole = g_steal_pointer(&parts->comparison);
	for (guint i = 1; i < count; i++) {
		const struct comparison *part = parts[i].comparison;
		whole->date = later(whole->date, part->date);
		whole->strict |= part->strict;
		whole->is_complete &= part->is_complete;
		for (enum side side = BASE; side < SIDES && part->cases->len; side++)
			host_join(&whole->sides[side].host, &part->sides[side].host);
		move_cases(whole->cases, part->cases);
	}
	g_ptr_array_sort(whole->cases, compare_changes);
	whole->shard = (struct shard){ 0 };
	return whole;
}

struct error *merge_files(const char *const *paths, struct result **result,
			  struct comparison **comparison)
{
	g_autoptr(GArray) loaded = g_array_new(FALSE, TRUE, sizeof(struct part));
	g_array_set_clear_func(loaded, part_clear);
	guint count = g_strv_length((char **)paths);
	struct part *parts = (struct part *)g_array_set_size(loaded, count)->data;
	for (guint i = 0; i < count; i++) {
		parts[i].path = paths[i];
		TRY(part_load(&parts[i]));
	}
	g_array_sort(loaded, compare_parts);
	for (guint i = 1; i < count; i++)
		TRY(check_related(parts, &parts[i]));
	TRY(check_each_once(parts, count));
	TRY(check_cases(parts, count));
	if (parts->result)
		*result = join_results(parts, count);
	else
		*comparison = join_comparisons(parts, count);
	return NULL;
}
