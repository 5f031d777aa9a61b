#include "model/reported.h"

#include "base/text.h"

#include <math.h>

// Of sums that were taken in another order, and of the digits that a saved result keeps.
#define ROUNDING 1e-9
// An average over the iterations moves a little. It has changed only if it is far from that.
#define MOST_SPREAD 0.02
#define LEAST_GAP 0.1
// Runs whose iterations differ by less say little about what a longer one would give.
#define LEAST_STRETCH 1.5

const struct reported_value *reported_intern(const struct reported_value *values, size_t count)
{
	static GHashTable *all;
	if (!all)
		all = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	struct reported_value *copy = g_new0(struct reported_value, count + 1);
	for (size_t i = 0; i < count; i++)
		copy[i] = values[i];
	g_autoptr(GBytes) bytes = g_bytes_new_take(copy, (count + 1) * sizeof *copy);
	if (!g_hash_table_contains(all, bytes))
		g_hash_table_add(all, g_bytes_ref(bytes));
	return g_bytes_get_data(g_hash_table_lookup(all, bytes), NULL);
}

void reported_add(struct reported *reported, struct reported_run run)
{
	if (reported->count < REPORTED_RUNS)
		reported->runs[reported->count++] = run;
}

static void add_names(GPtrArray *names, const struct reported *reported)
{
	for (size_t i = 0; reported && i < reported->count; i++)
		for (const struct reported_value *one = reported->runs[i].values; one->name; one++)
			if (!g_ptr_array_find(names, one->name, NULL))
				g_ptr_array_add(names, (void *)one->name);
}

GPtrArray *reported_names(const struct reported *reported, const struct reported *other)
{
	GPtrArray *names = g_ptr_array_new();
	add_names(names, reported);
	add_names(names, other);
	g_ptr_array_sort(names, text_compare);
	return names;
}

static bool are_within(double one, double other, double share)
{
	return fabs(one - other) <= share * fmax(fabs(one), fabs(other));
}

static bool are_equal(double one, double other)
{
	if (isnan(one) || isnan(other))
		return isnan(one) && isnan(other);
	return are_within(one, other, one == trunc(one) && other == trunc(other) ? 0 : ROUNDING);
}

static struct reported_range range_of(const struct reported *reported, const char *name,
				      bool is_total)
{
	struct reported_range range = { .is_total = is_total, .low = NAN, .high = NAN };
	size_t numbers = 0;
	bool has_one_text = true;
	for (size_t i = 0; i < reported->count; i++) {
		const struct reported_value *value = reported->runs[i].values;
		while (value->name && value->name != name)
			value++;
		if (!value->name)
			continue;
		if (!range.present++)
			range.text = value->text;
		has_one_text &= value->text == range.text;
		double number = value->number / (is_total ? reported->runs[i].iterations : 1);
		numbers += !isnan(number);
		range.low = fmin(range.low, number);
		range.high = fmax(range.high, number);
	}
	bool is_mixed = numbers && numbers < range.present;
	range.is_steady = range.present == reported->count && has_one_text && !is_mixed &&
			  are_equal(range.low, range.high);
	if (is_mixed)
		range.low = range.high = NAN;
	return range;
}

struct reported_range reported_range(const struct reported *reported, const char *name)
{
	struct reported_range whole = range_of(reported, name, false),
			      each = range_of(reported, name, true);
	return !whole.is_steady && each.is_steady ? each : whole;
}

static bool is_nearly_steady(struct reported_range range)
{
	return are_within(range.low, range.high, MOST_SPREAD);
}

// Whether the runs so far differ. It fills in the ranges.
static bool differs(const struct reported *base, const struct reported *head, bool were_in_turns,
		    struct reported_change *change)
{
	bool is_total = reported_range(base, change->name).is_total ||
			reported_range(head, change->name).is_total;
	struct reported_range was = change->base = range_of(base, change->name, is_total),
			      is = change->head = range_of(head, change->name, is_total);
	if (was.present % base->count || is.present % head->count)
		return false;
	if (!was.present || !is.present)
		return true;
	if (was.is_steady && is.is_steady)
		return was.text != is.text || !are_equal(was.low, is.low);
	return were_in_turns && is_nearly_steady(was) && is_nearly_steady(is) &&
	       !are_within(was.high, is.low, LEAST_GAP) && !are_within(was.low, is.high, LEAST_GAP);
}

static GArray *differences(const struct reported *base, const struct reported *head,
			   bool were_in_turns)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct reported_change));
	g_autoptr(GPtrArray) names = reported_names(base, head);
	for (guint i = 0; i < names->len && base->count && head->count; i++) {
		struct reported_change change = { .name = names->pdata[i] };
		if (differs(base, head, were_in_turns, &change))
			g_array_append_val(changes, change);
	}
	return changes;
}

bool reported_may_change(const struct reported *base, const struct reported *head)
{
	g_autoptr(GArray) changes = differences(base, head, true);
	return changes->len;
}

static bool was_stretched(const struct reported *reported)
{
	double least = NAN, most = NAN;
	for (size_t i = 0; i < reported->count; i++) {
		least = fmin(least, reported->runs[i].iterations);
		most = fmax(most, reported->runs[i].iterations);
	}
	return most >= LEAST_STRETCH * least;
}

GArray *reported_changes(const struct reported *base, const struct reported *head,
			 bool were_in_turns)
{
	GArray *changes = differences(base, head, were_in_turns);
	// A saved side has one run if that had no counters, or agreed with its own other side.
	size_t runs = were_in_turns ? MIN(base->count, head->count) : MAX(base->count, head->count);
	// If each side has its own fixed number of iterations, a total is steady too.
	bool is_length_ruled_out = was_stretched(base) || was_stretched(head) ||
				   base->runs->iterations == head->runs->iterations;
	for (guint i = changes->len; i--;) {
		const struct reported_change *one =
			&g_array_index(changes, struct reported_change, i);
		if (runs < REPORTED_RUNS ||
		    (one->base.present && one->head.present && !is_length_ruled_out))
			g_array_remove_index(changes, i);
	}
	return changes;
}
