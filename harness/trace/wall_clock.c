#include "trace/wall_clock.h"

#include "base/clock.h"
#include "model/profile.h"

#define GROUPS 65 // one for each bit of a length, and one for none
// Waits shorter than this are one group. A poll lengthens such a wait if it takes the thread's CPU,
// and may then find the thread ready to run, which says nothing of the others.
#define SHORT_WAIT_NS ((1 << 16) - 1)
#define LABEL_WORDS 2 // at the start of a chain
#define FLUSH_EVERY_NS (500 * NS_PER_MS)

enum activity {
	ON_CPU,
	WAITING,
	PREEMPTED,
};

// Polls in a row that saw the same.
struct sighting {
	GBytes *chain;
	uint64_t polls;
	unsigned group;
};

struct timed_thread {
	pid_t pid, tid;
	enum activity activity;
	uint64_t since_ns;
	GBytes *chain; // of the latest poll

	// Not yet written
	GArray *sightings;
	guint grouped; // how many of those are of waits that have ended
	uint64_t waited_ns[GROUPS], polls[GROUPS], preempted_ns;
	int64_t unsampled_ns; // on the CPU
};

struct wall_clock {
	struct module_set *modules;
	bool sees_kernel;
	record_sink *sink;
	void *context;
	time_filter *filter;
	void *filter_context;
	GHashTable *threads; // by tid
	uint64_t now_ns, flushed_ns;
	// The waits that no poll saw before their threads ended. Like threads that end later take
	// them over, as the runs of one command do.
	uint64_t orphaned_ns[GROUPS];
	struct timed_thread last_ended;
};

static void sighting_clear(void *sighting)
{
	g_bytes_unref(((struct sighting *)sighting)->chain);
}

static void thread_free(void *pointer)
{
	struct timed_thread *thread = pointer;
	g_array_unref(thread->sightings);
	g_bytes_unref(thread->chain);
	g_free(thread);
}

struct wall_clock *wall_clock_new(struct module_set *modules, bool sees_kernel, record_sink *sink,
				  void *context)
{
	struct wall_clock *clock = g_new0(struct wall_clock, 1);
	clock->modules = modules;
	clock->sees_kernel = sees_kernel;
	clock->sink = sink;
	clock->context = context;
	clock->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
	return clock;
}

void wall_clock_free(struct wall_clock *clock)
{
	if (clock)
		g_hash_table_unref(clock->threads);
	g_free(clock);
}

void wall_clock_set_filter(struct wall_clock *clock, time_filter *filter, void *context)
{
	clock->filter = filter;
	clock->filter_context = context;
}

static struct error *emit(struct wall_clock *clock, const struct timed_thread *thread,
			  struct sample sample)
{
	sample.ip = sample.chain_length > LABEL_WORDS + 1 ? sample.chain[LABEL_WORDS + 1] : 0;
	struct record record = { .type = PERF_RECORD_SAMPLE,
				 .misc = PERF_RECORD_MISC_USER,
				 .pid = thread->pid,
				 .tid = thread->tid,
				 .time_ns = clock->now_ns,
				 .sample = sample };
	return sample.period ? clock->sink(clock->context, &record) : NULL;
}

static struct error *emit_label(struct wall_clock *clock, const struct timed_thread *thread,
				const char *label, uint64_t ns)
{
	if (!ns)
		return NULL;
	uint64_t chain[] = { CONTEXT_LABELS,
			     module_set_add_label(clock->modules, LABEL_WAIT, label, NULL, 0) };
	return emit(
		clock, thread,
		(struct sample){
			.period = ns, .count = 1, .chain = chain, .chain_length = LABEL_WORDS });
}

// Ends what the thread has been doing.
static void account(struct wall_clock *clock, struct timed_thread *thread, uint64_t until_ns)
{
	uint64_t length_ns = until_ns - MIN(thread->since_ns, until_ns), kept_ns = length_ns;
	if (clock->filter && length_ns)
		kept_ns = clock->filter(clock->filter_context,
					thread->activity == WAITING ? thread->tid : 0,
					thread->since_ns, until_ns);
	thread->since_ns = MAX(thread->since_ns, until_ns);
	if (thread->activity == ON_CPU)
		thread->unsampled_ns += (int64_t)kept_ns;
	if (thread->activity == PREEMPTED)
		thread->preempted_ns += kept_ns;
	if (thread->activity != WAITING || !kept_ns) {
		g_array_set_size(thread->sightings, thread->grouped);
		return;
	}
	unsigned group = g_bit_storage(MAX(length_ns, SHORT_WAIT_NS));
	thread->waited_ns[group] += kept_ns;
	while (thread->grouped < thread->sightings->len) {
		struct sighting *seen =
			&g_array_index(thread->sightings, struct sighting, thread->grouped);
		bool has_stack = g_bytes_get_size(seen->chain) > LABEL_WORDS * sizeof(uint64_t);
		if (length_ns <= SHORT_WAIT_NS && !has_stack) {
			g_array_remove_index(thread->sightings, thread->grouped);
			continue;
		}
		seen->group = group;
		thread->polls[group] += seen->polls;
		thread->grouped++;
	}
}

// A group that no poll has fallen in keeps its time for later.
static struct error *flush(struct wall_clock *clock, struct timed_thread *thread)
{
	account(clock, thread, clock->now_ns);
	for (guint i = 0; i < thread->sightings->len; i++) {
		const struct sighting *seen = &g_array_index(thread->sightings, struct sighting, i);
		uint64_t *left_ns = &thread->waited_ns[seen->group];
		gsize size;
		struct sample sample = {
			.period = *left_ns * seen->polls / thread->polls[seen->group],
			.count = seen->polls,
			.chain = g_bytes_get_data(seen->chain, &size),
		};
		sample.chain_length = size / sizeof *sample.chain;
		*left_ns -= sample.period;
		thread->polls[seen->group] -= seen->polls;
		TRY(emit(clock, thread, sample));
	}
	g_array_set_size(thread->sightings, thread->grouped = 0);
	TRY(emit_label(clock, thread, FRAME_PREEMPTED, thread->preempted_ns));
	thread->preempted_ns = 0;
	return NULL;
}

static struct error *emit_unseen(struct wall_clock *clock, const struct timed_thread *thread,
				 const uint64_t *waited_ns)
{
	uint64_t unseen_ns = 0;
	for (unsigned group = 0; group < GROUPS; group++)
		unseen_ns += waited_ns[group];
	TRY(emit_label(clock, thread, FRAME_UNSEEN_WAIT, unseen_ns));
	return emit_label(clock, thread, FRAME_UNSEEN_KERNEL,
			  clock->sees_kernel ? 0 : MAX(thread->unsampled_ns, 0));
}

static struct error *end_thread(struct wall_clock *clock, struct timed_thread *thread)
{
	account(clock, thread, clock->now_ns);
	for (unsigned group = 0; group < GROUPS; group++) {
		uint64_t *taker = thread->polls[group] ? thread->waited_ns : clock->orphaned_ns;
		uint64_t *giver = thread->polls[group] ? clock->orphaned_ns : thread->waited_ns;
		taker[group] += giver[group];
		giver[group] = 0;
	}
	TRY(flush(clock, thread));
	// One short life's samples may stand for more time than it had, or less.
	clock->last_ended.unsampled_ns += thread->unsampled_ns;
	clock->last_ended.pid = thread->pid;
	clock->last_ended.tid = thread->tid;
	g_hash_table_remove(clock->threads, GINT_TO_POINTER(thread->tid));
	return NULL;
}

static struct error *flush_all(struct wall_clock *clock, bool is_last)
{
	clock->flushed_ns = clock->now_ns;
	GHashTableIter each;
	g_hash_table_iter_init(&each, clock->threads);
	for (struct timed_thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
		TRY(flush(clock, thread));
		if (is_last)
			TRY(emit_unseen(clock, thread, thread->waited_ns));
	}
	return is_last ? emit_unseen(clock, &clock->last_ended, clock->orphaned_ns) : NULL;
}

static void take_switch(struct wall_clock *clock, struct timed_thread *thread,
			const struct record *record)
{
	if (!thread) {
		thread = g_new0(struct timed_thread, 1);
		thread->pid = record->pid;
		thread->tid = record->tid;
		thread->since_ns = record->time_ns;
		thread->sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
		g_array_set_clear_func(thread->sightings, sighting_clear);
		g_hash_table_insert(clock->threads, GINT_TO_POINTER(record->tid), thread);
	}
	account(clock, thread, record->time_ns);
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		thread->activity = ON_CPU;
	else
		thread->activity = record_is_wait(record) ? WAITING : PREEMPTED;
}

static void take_poll(struct timed_thread *thread, const struct sample *sample, bool is_kept)
{
	if (sample->chain_length) {
		g_bytes_unref(thread->chain);
		thread->chain =
			g_bytes_new(sample->chain, sample->chain_length * sizeof *sample->chain);
	}
	GArray *sightings = thread->sightings;
	if (!is_kept || !thread->chain)
		return;
	if (sightings->len == thread->grouped ||
	    !g_bytes_equal(g_array_index(sightings, struct sighting, sightings->len - 1).chain,
			   thread->chain))
		g_array_append_vals(sightings,
				    &(struct sighting){ .chain = g_bytes_ref(thread->chain) }, 1);
	g_array_index(sightings, struct sighting, sightings->len - 1).polls++;
}

static struct error *take_sample(struct wall_clock *clock, struct timed_thread *thread,
				 struct record *record)
{
	bool is_kept = !clock->filter || clock->filter(clock->filter_context, 0, record->time_ns,
						       record->time_ns + 1);
	if (!record->sample.period && thread)
		take_poll(thread, &record->sample, is_kept);
	if (!record->sample.period || !is_kept)
		return NULL;
	if (thread)
		thread->unsampled_ns -= (int64_t)record->sample.period;
	record->sample.count = 1;
	record->time_ns = clock->now_ns;
	return clock->sink(clock->context, record);
}

struct error *wall_clock_take(struct wall_clock *clock, struct record *record)
{
	// A poll's time may be ahead of a record that is still in a ring.
	clock->now_ns = MAX(clock->now_ns, record->time_ns);
	struct timed_thread *thread =
		g_hash_table_lookup(clock->threads, GINT_TO_POINTER(record->tid));
	if (record->type == PERF_RECORD_SWITCH) {
		take_switch(clock, thread, record);
	} else if (record->type == PERF_RECORD_SAMPLE) {
		TRY(take_sample(clock, thread, record));
	} else {
		// Its stacks must be written while their code is still mapped.
		if (thread && record->type == PERF_RECORD_EXIT)
			TRY(end_thread(clock, thread));
		else if (thread && record_is_exec(record))
			TRY(flush(clock, thread));
		record->time_ns = clock->now_ns;
		TRY(clock->sink(clock->context, record));
	}
	return clock->now_ns - clock->flushed_ns > FLUSH_EVERY_NS ? flush_all(clock, false) : NULL;
}

struct error *wall_clock_finish(struct wall_clock *clock, uint64_t end_ns)
{
	clock->now_ns = MAX(clock->now_ns, end_ns);
	return flush_all(clock, true);
}
