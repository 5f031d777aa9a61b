#include "trace/usage_builder.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "probe/event.h"
#include "trace/formats/perf_reader.h"

#include <math.h>
#include <string.h>

#define NO_COUNTER G_MAXUINT
#define MOST_FIGURES 20000000

struct builder {
	const struct perf_header *header;
	struct usage *usage;
	guint *counter_of_event;
	GHashTable *rows;    // pid -> its row's position + 1
	GHashTable *names;   // pid -> name
	GHashTable *running; // tid -> when it was last seen on a CPU, while it is on one
	bool has_switches;
	// The first counter that can stand in for switch records, if the trace has none.
	guint clock, switch_counter, paced;
	GArray *paced_ns; // of double, for each row
};

static void builder_cleanup(struct builder *builder)
{
	g_clear_pointer(&builder->usage, usage_free);
	g_free(builder->counter_of_event);
	g_hash_table_unref(builder->rows);
	g_hash_table_unref(builder->names);
	g_hash_table_unref(builder->running);
	g_array_unref(builder->paced_ns);
}

// "cycles:u" is just "cycles", unless the trace has cycles of another kind too.
static const char *counter_name(const struct perf_header *header,
				const struct recorded_event *event)
{
	const char *plain = event_name(&event->attr);
	if (!g_str_has_prefix(event->name, plain))
		return event->name;
	for (guint i = 0; i < header->events->len; i++) {
		const struct recorded_event *other = perf_header_event(header, i);
		if (other->name != event->name && g_str_has_prefix(other->name, plain))
			return event->name;
	}
	return plain;
}

static void note_role(struct builder *builder, const struct recorded_event *event, guint counter)
{
	const char *kind = event_name(&event->attr);
	bool is_cycles = !strcmp(kind, "cycles");
	if (is_cycles && builder->usage->cycles < 0)
		builder->usage->cycles = (int)counter;
	if (is_cycles && event->attr.freq && event->attr.sample_freq)
		builder->paced = MIN(builder->paced, counter);
	if (!strcmp(kind, "instructions") && builder->usage->instructions < 0)
		builder->usage->instructions = (int)counter;
	if (!strcmp(kind, "cpu-clock") || !strcmp(kind, "task-clock"))
		builder->clock = MIN(builder->clock, counter);
	if (!strcmp(kind, "context-switches") || !strcmp(event->name, "sched:sched_switch"))
		builder->switch_counter = MIN(builder->switch_counter, counter);
}

// These happen in the kernel, and read a false 0 without it.
static bool is_blind(const struct perf_event_attr *attr)
{
	return attr->exclude_kernel && attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static void list_counters(struct builder *builder)
{
	const struct perf_header *header = builder->header;
	GPtrArray *names = builder->usage->counters;
	builder->counter_of_event = g_new(guint, header->events->len);
	for (guint i = 0; i < header->events->len; i++) {
		const struct recorded_event *event = perf_header_event(header, i);
		guint *counter = &builder->counter_of_event[i];
		builder->has_switches |= event->attr.context_switch;
		*counter = NO_COUNTER;
		if (event->is_dummy || is_blind(&event->attr))
			continue;
		const char *name = counter_name(header, event);
		if (!g_ptr_array_find(names, name, counter)) {
			*counter = names->len;
			g_ptr_array_add(names, (void *)name);
		}
		note_role(builder, event, *counter);
	}
}

static guint row_of(struct builder *builder, int32_t pid)
{
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(builder->rows, GINT_TO_POINTER(pid)));
	if (position)
		return position - 1;
	const char *name = g_hash_table_lookup(builder->names, GINT_TO_POINTER(pid));
	position =
		usage_add_row(builder->usage, name ? name : text_intern(USAGE_UNKNOWN_NAME), pid);
	g_hash_table_insert(builder->rows, GINT_TO_POINTER(pid), GUINT_TO_POINTER(position + 1));
	g_array_set_size(builder->paced_ns, position + 1);
	return position;
}

static void rename_process(struct builder *builder, int32_t pid, const char *name)
{
	g_autofree char *printable = text_printable(name);
	const char *interned = text_intern(*printable ? printable : USAGE_UNKNOWN_NAME);
	g_hash_table_insert(builder->names, GINT_TO_POINTER(pid), (void *)interned);
	if (g_hash_table_contains(builder->rows, GINT_TO_POINTER(pid)))
		usage_row(builder->usage, row_of(builder, pid))->name = interned;
}

// A pid that is used again is another process.
static void start_process(struct builder *builder, const struct record *record)
{
	const char *parent =
		g_hash_table_lookup(builder->names, GINT_TO_POINTER(record->parent.pid));
	g_hash_table_remove(builder->rows, GINT_TO_POINTER(record->pid));
	g_hash_table_insert(builder->names, GINT_TO_POINTER(record->pid), (void *)parent);
}

// Credits the time since the thread was last seen. A sample counts as a reading, since a thread
// that runs all through a trace is never switched.
static void see(struct builder *builder, const struct record *record, bool was_on, bool stays_on)
{
	void *tid = GINT_TO_POINTER(record->tid);
	uint64_t since_ns = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->running, tid));
	if (was_on && since_ns && record->time_ns > since_ns)
		usage_row(builder->usage, row_of(builder, record->pid))->cpu_ns +=
			(double)(record->time_ns - since_ns);
	if (stays_on)
		g_hash_table_insert(builder->running, tid, GSIZE_TO_POINTER(record->time_ns));
	else
		g_hash_table_remove(builder->running, tid);
}

static void add_sample(struct builder *builder, const struct record *record)
{
	guint counter = builder->counter_of_event[record->event],
	      row = row_of(builder, record->pid);
	if (counter != NO_COUNTER)
		usage_row(builder->usage, row)->counters[counter] += (double)record->sample.period;
	uint64_t frequency = perf_header_event(builder->header, record->event)->attr.sample_freq;
	if (counter != NO_COUNTER && counter == builder->paced && frequency)
		g_array_index(builder->paced_ns, double, row) +=
			(double)NS_PER_S / (double)frequency;
	if (builder->has_switches)
		see(builder, record, true, true);
}

static void apply(struct builder *builder, const struct record *record)
{
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	if (record->type == PERF_RECORD_LOST && record->lost) {
		builder->usage->lost += record->lost;
		// Any of them may have been switched out unseen.
		g_hash_table_remove_all(builder->running);
	} else if (record->pid <= 0) {
		return;
	} else if (record->type == PERF_RECORD_SAMPLE) {
		add_sample(builder, record);
	} else if (is_switch) {
		bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
		usage_row(builder->usage, row_of(builder, record->pid))->context_switches += is_out;
		builder->has_switches = true;
		see(builder, record, is_out, !is_out);
	} else if (record->type == PERF_RECORD_EXIT) {
		see(builder, record, true, false);
	} else if (record->type == PERF_RECORD_COMM && record->pid == record->tid) {
		rename_process(builder, record->pid, record->name);
	} else if (record->type == PERF_RECORD_FORK && record->pid == record->tid) {
		start_process(builder, record);
	}
}

static void do_without_switches(struct builder *builder)
{
	struct usage *usage = builder->usage;
	if (builder->clock != NO_COUNTER)
		usage->cpu_source = "from the samples of the clock";
	else if (builder->paced != NO_COUNTER)
		usage->cpu_source = "estimated from the rate at which cycles were sampled";
	guint source = builder->clock != NO_COUNTER ? builder->clock : builder->paced;
	for (guint i = 0; source != NO_COUNTER && i < builder->header->events->len; i++)
		if (builder->counter_of_event[i] == source)
			usage->lacks_kernel_time =
				perf_header_event(builder->header, i)->attr.exclude_kernel;
	for (guint i = 0; i < usage->rows->len; i++) {
		struct usage_row *row = usage_row(usage, i);
		row->cpu_ns = builder->paced != NO_COUNTER
				      ? g_array_index(builder->paced_ns, double, i)
				      : NAN;
		if (builder->clock != NO_COUNTER)
			row->cpu_ns = row->counters[builder->clock];
		row->context_switches = builder->switch_counter != NO_COUNTER
						? row->counters[builder->switch_counter]
						: NAN;
	}
}

static struct error *check_size(const struct usage *usage, const char *path)
{
	if ((uint64_t)usage->rows->len * usage->counters->len <= MOST_FIGURES)
		return NULL;
	return error_hint(
		error_new(
			FAULT_INPUT,
			"%s has more than the limit of %s figures: %s events in over %s processes",
			path, quantity_count(MOST_FIGURES).text,
			quantity_count(usage->counters->len).text,
			quantity_count(usage->rows->len - 1).text),
		"record fewer events, or for less time");
}

struct error *usage_build(const char *path, struct usage **out)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	TRY(perf_reader_open(path, &reader));
	SCOPED(builder)
	struct builder builder = {
		.header = perf_reader_header(reader),
		.usage = usage_new(),
		.rows = g_hash_table_new(NULL, NULL),
		.names = g_hash_table_new(NULL, NULL),
		.running = g_hash_table_new(NULL, NULL),
		.clock = NO_COUNTER,
		.switch_counter = NO_COUNTER,
		.paced = NO_COUNTER,
		.paced_ns = g_array_new(FALSE, TRUE, sizeof(double)),
	};
	list_counters(&builder);
	for (struct record record;; apply(&builder, &record)) {
		TRY(check_size(builder.usage, path));
		TRY(perf_reader_next(reader, &record));
		if (!record.type)
			break;
	}
	if (builder.has_switches)
		builder.usage->cpu_source = "from context switches";
	else
		do_without_switches(&builder);
	builder.usage->partial = perf_reader_partial(reader);
	*out = g_steal_pointer(&builder.usage);
	return NULL;
}
