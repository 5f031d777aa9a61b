#include "report/profile/breakdown.h"

#include "base/quantity.h"
#include "model/interpreted.h"
#include "model/ranking.h"
#include "model/sites.h"
#include "runtime/runtime.h"

#include <string.h>

#define LEAST_HEAP_WORK 0.001
#define NOTABLE_WITHOUT_LINES 0.1

static struct quantity_text percent(const struct profile *profile, uint64_t weight)
{
	return quantity_percent((double)weight / (double)profile->weight);
}

char *breakdown_of_states(const struct subject *subject)
{
	int32_t tid = subject->measurement->sampling.loop_thread;
	SCOPED(profile)
	struct profile *loop = tid ? sites_of_thread(subject->profile, tid, true) : NULL;
	const struct profile *profile = loop ?: subject->profile;
	uint64_t off = 0, preempted = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		if (!sites_is_off_cpu(profile, tally->node))
			continue;
		off += tally->weight;
		if (!strcmp(profile_node_function(profile, tally->node)->name, FRAME_PREEMPTED))
			preempted += tally->weight;
	}
	if (profile->kind != PROFILE_WALL || !profile->weight)
		return NULL;
	return g_strdup_printf("%s on the CPU, %s waiting, %s preempted",
			       percent(profile, profile->weight - off).text,
			       percent(profile, off - preempted).text,
			       percent(profile, preempted).text);
}

char *breakdown_of_heap_work(const struct profile *profile)
{
	g_autofree enum heap_work *of_function = g_new0(enum heap_work, profile->functions->len);
	g_autofree enum heap_work *of_node = g_new0(enum heap_work, profile->nodes->len);
	g_autofree bool *collects = g_new0(bool, profile->threads->len);
	for (guint i = 0; i < profile->functions->len; i++)
		of_function[i] = runtime_heap_work(profile_function(profile, i));
	for (guint i = 1; i < profile->nodes->len; i++)
		of_node[i] = MAX(of_node[profile_node(profile, i)->parent],
				 of_function[profile_node_frame(profile, i)->function]);
	for (guint i = 0; i < profile->threads->len; i++)
		collects[i] = runtime_is_collector_thread(profile_thread(profile, i)->name);

	uint64_t weights[HEAP_WORK_KINDS] = { 0 };
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		bool is_collecting =
			collects[tally->thread] && !sites_is_off_cpu(profile, tally->node);
		weights[is_collecting ? HEAP_WORK_COLLECTING : of_node[tally->node]] +=
			tally->weight;
	}
	if (profile->kind == PROFILE_ALLOCATIONS ||
	    (double)weights[HEAP_WORK_NONE] >= (1 - LEAST_HEAP_WORK) * (double)profile->weight)
		return NULL;
	return g_strdup_printf("%s collecting garbage, %s in the allocator",
			       percent(profile, weights[HEAP_WORK_COLLECTING]).text,
			       percent(profile, weights[HEAP_WORK_ALLOCATING]).text);
}

char *breakdown_of_missing_lines(const struct subject *subject)
{
	const struct profile *profile = subject->profile;
	g_autoptr(GHashTable) by_module = g_hash_table_new(NULL, NULL);
	const char *worst = NULL;
	uint64_t missing = 0, most = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		uint32_t node = ranking_line_node(profile, tally->node);
		if (node == PROFILE_ROOT || profile_node_frame(profile, node)->line ||
		    profile_node_function(profile, node)->origin == ORIGIN_NATIVE)
			continue;
		const char *module = profile_node_function(profile, node)->module;
		uint64_t sum =
			GPOINTER_TO_SIZE(g_hash_table_lookup(by_module, module)) + tally->weight;
		g_hash_table_insert(by_module, (void *)module, GSIZE_TO_POINTER(sum));
		worst = sum > most ? module : worst;
		most = MAX(most, sum);
		missing += tally->weight;
	}
	const struct runtime_spec *spec = runtime_specs[subject->measurement->runtime];
	if (spec->interpreter_advice && !interpreted_has_lines(profile))
		return g_strdup_printf("Any lines that are listed are the interpreter's: %s.",
				       spec->lines_advice);
	if (!worst || (double)missing < NOTABLE_WITHOUT_LINES * (double)profile->weight)
		return NULL;
	return g_strdup_printf("%s of the profile is in generated code with no lines%s%s%s%s.",
			       percent(profile, missing).text, *worst == '[' ? "" : ", chiefly ",
			       *worst == '[' ? "" : worst, spec->lines_advice ? ": " : "",
			       spec->lines_advice ?: "");
}

char *breakdown_of_unfreed(const struct sampling *sampling)
{
	double bytes = sampling->unfreed_bytes;
	if (isnan(bytes) || !bytes)
		return isnan(bytes) ? NULL : g_strdup("nothing");
	if (isnan(sampling->iterations))
		return g_strdup_printf("%s at the end", quantity_size(bytes).text);
	return g_strdup_printf("%s at the end of the loop, which is %s bytes per iteration",
			       quantity_size(bytes).text,
			       quantity_number(bytes / sampling->iterations).text);
}
