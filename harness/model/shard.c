#include "model/shard.h"

#include "base/text.h"

#include <string.h>

static bool parse_part(char *text, int *part)
{
	guint64 number = 0;
	if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, SHARD_MOST, &number, NULL))
		return false;
	*part = (int)number;
	return true;
}

struct error *shard_parse(const char *text, struct shard *shard)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", 3);
	struct shard parsed = { 0 };
	if (g_strv_length(parts) != 2 || !parse_part(parts[0], &parsed.index) ||
	    !parse_part(parts[1], &parsed.count))
		return error_hint(error_new(FAULT_INPUT, "\"%s\" is not a shard", text),
				  "write 2/8 for the second of eight; there may be up to %d",
				  SHARD_MOST);
	if (!parsed.index || parsed.index > parsed.count)
		return error_hint(error_new(FAULT_INPUT, "there is no shard %d of %d", parsed.index,
					    parsed.count),
				  "shards count from 1: the first of eight is 1/8, the last 8/8");
	*shard = parsed;
	return NULL;
}

GHashTable *shard_take(struct shard *shard, const GPtrArray *names)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	g_ptr_array_extend(sorted, (GPtrArray *)names, NULL, NULL);
	g_ptr_array_sort(sorted, text_compare);

	// Dealt in turn, so that a slow operation's cases, which sort together, are spread out.
	GHashTable *taken = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) all = g_string_new(NULL);
	for (guint i = 0; i < sorted->len; i++) {
		const char *name = sorted->pdata[i];
		g_string_append_len(all, name, (gssize)strlen(name) + 1);
		if (!shard->count || (int)i % shard->count == shard->index - 1)
			g_hash_table_add(taken, sorted->pdata[i]);
	}
	g_autofree char *digest = text_digest(all->str, all->len);
	shard->matrix = text_intern(digest);
	shard->matrix_cases = (int)sorted->len;
	return taken;
}

int shard_size(const struct shard *shard)
{
	if (!shard->count)
		return shard->matrix_cases;
	return shard->matrix_cases / shard->count +
	       (shard->index <= shard->matrix_cases % shard->count);
}
