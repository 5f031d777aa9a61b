#include "trace/deferred_chains.h"

#include "trace/unwind/unwind.h"

// Of one thread, in one system call.
#define MOST_WAITING 100000

struct waiting_sample {
	struct record record;
	uint64_t cookie;
	GArray *chain; // the kernel's part
};

struct deferred_chains {
	record_sink *sink;
	void *context;
	GHashTable *waiting; // tid -> GArray of struct waiting_sample
};

struct deferred_chains *deferred_chains_new(record_sink *sink, void *context)
{
	struct deferred_chains chains = { sink, context,
					  g_hash_table_new_full(NULL, NULL, NULL,
								(GDestroyNotify)g_array_unref) };
	return g_memdup2(&chains, sizeof chains);
}

void deferred_chains_free(struct deferred_chains *chains)
{
	g_hash_table_unref(chains->waiting);
	g_free(chains);
}

static void clear_sample(void *sample)
{
	g_array_unref(((struct waiting_sample *)sample)->chain);
}

// `user` may be NULL.
static struct error *release(struct deferred_chains *chains, GArray *samples,
			     const struct sample *user)
{
	for (guint i = 0; i < samples->len; i++) {
		struct waiting_sample *one = &g_array_index(samples, struct waiting_sample, i);
		if (user && user->ip == one->cookie) {
			g_array_append_vals(one->chain, &(uint64_t){ PERF_CONTEXT_USER }, 1);
			g_array_append_vals(one->chain, user->chain,
					    MIN(user->chain_length, UNWIND_MOST_FRAMES));
		}
		one->record.sample.chain = (uint64_t *)one->chain->data;
		one->record.sample.chain_length = one->chain->len;
		TRY(chains->sink(chains->context, &one->record));
	}
	g_array_set_size(samples, 0);
	return NULL;
}

struct error *deferred_chains_take(struct deferred_chains *chains, struct record *record)
{
	const struct sample *sample = &record->sample;
	bool is_deferred = record->type == PERF_RECORD_SAMPLE && sample->chain_length >= 2 &&
			   sample->chain[sample->chain_length - 2] == RECORD_CONTEXT_DEFERRED;
	if (!is_deferred && record->type != RECORD_DEFERRED_CHAIN)
		return chains->sink(chains->context, record);
	GArray *samples = g_hash_table_lookup(chains->waiting, GINT_TO_POINTER(record->tid));
	if (!samples) {
		samples = g_array_new(FALSE, FALSE, sizeof(struct waiting_sample));
		g_array_set_clear_func(samples, clear_sample);
		g_hash_table_insert(chains->waiting, GINT_TO_POINTER(record->tid), samples);
	}
	if (!is_deferred)
		return release(chains, samples, sample);
	struct waiting_sample one = { *record, sample->chain[sample->chain_length - 1],
				      g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
	g_array_append_vals(one.chain, sample->chain, sample->chain_length - 2);
	one.record.sample.registers = NULL;
	g_array_append_val(samples, one);
	return samples->len < MOST_WAITING ? NULL : release(chains, samples, NULL);
}

struct error *deferred_chains_finish(struct deferred_chains *chains)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, chains->waiting);
	for (void *samples; g_hash_table_iter_next(&each, NULL, &samples);)
		TRY(release(chains, samples, NULL));
	return NULL;
}
