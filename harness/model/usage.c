#include "model/usage.h"

#include <stdbool.h>
#include <string.h>

static void row_clear(void *row)
{
	g_free(((struct usage_row *)row)->counters);
}

struct usage *usage_new(void)
{
	struct usage *usage = g_new0(struct usage, 1);
	usage->counters = g_ptr_array_new();
	usage->cycles = usage->instructions = -1;
	usage->rows = g_array_new(FALSE, FALSE, sizeof(struct usage_row));
	g_array_set_clear_func(usage->rows, row_clear);
	return usage;
}

void usage_free(struct usage *usage)
{
	g_ptr_array_unref(usage->counters);
	g_array_unref(usage->rows);
	g_free(usage);
}

guint usage_add_row(struct usage *usage, const char *name, int32_t pid)
{
	struct usage_row row = { name, pid, 0, 0, g_new0(double, usage->counters->len) };
	return g_array_append_val(usage->rows, row)->len - 1;
}

// Moves a row down to a position whose own row is no longer wanted.
static void move_row(struct usage *usage, guint from, guint to)
{
	struct usage_row unwanted = *usage_row(usage, to);
	*usage_row(usage, to) = *usage_row(usage, from);
	*usage_row(usage, from) = unwanted;
}

guint usage_drop_under(struct usage *usage, double cpu_ns)
{
	guint kept = 0, all = usage->rows->len;
	for (guint i = 0; i < all; i++)
		if (!(usage_row(usage, i)->cpu_ns < cpu_ns))
			move_row(usage, i, kept++);
	g_array_set_size(usage->rows, kept);
	return all - kept;
}

static int by_load(const void *left, const void *right, void *context)
{
	const struct usage_row *a = left, *b = right;
	const struct usage *usage = context;
	bool by_counter = !usage->cpu_source && usage->counters->len;
	double of_a = by_counter ? a->counters[0] : a->cpu_ns,
	       of_b = by_counter ? b->counters[0] : b->cpu_ns;
	return (of_a < of_b) - (of_a > of_b);
}

void usage_sort_busiest_first(struct usage *usage)
{
	g_array_sort_with_data(usage->rows, by_load, usage);
}

static int by_name(const void *left, const void *right)
{
	const char *a = ((const struct usage_row *)left)->name,
		   *b = ((const struct usage_row *)right)->name;
	g_autofree char *folded_a = g_utf8_casefold(a, -1), *folded_b = g_utf8_casefold(b, -1);
	int order = strcmp(folded_a, folded_b);
	return order ? order : strcmp(a, b);
}

void usage_group_by_name(struct usage *usage)
{
	g_array_sort(usage->rows, by_name);
	guint kept = 0;
	for (guint i = 0; i < usage->rows->len; i++) {
		struct usage_row *row = usage_row(usage, i),
				 *sum = kept ? usage_row(usage, kept - 1) : NULL;
		row->pid = 0;
		if (!sum || sum->name != row->name) {
			move_row(usage, i, kept++);
			continue;
		}
		sum->cpu_ns += row->cpu_ns;
		sum->context_switches += row->context_switches;
		for (guint j = 0; j < usage->counters->len; j++)
			sum->counters[j] += row->counters[j];
	}
	g_array_set_size(usage->rows, kept);
}
