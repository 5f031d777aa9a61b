#include "bench/worker/own_report.h"

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "bench/worker/batch.h"
#include "store/json.h"
#include "store/reported_json.h"

#include <math.h>

#define MOST_REPORT_SIZE (64 << 20)

static const char *masked(const char *text)
{
	g_autofree char *copy = text ? secret_mask(g_strdup(text)) : NULL;
	return text_intern(copy);
}

static struct error *add_result(GHashTable *results, json_t *object)
{
	struct own_result one = { .ns_per_op = NAN, .iterations = NAN };
	json_t *reported = NULL;
	json_error_t problem;
	if (json_unpack_ex(object, &problem, 0, "{ss s?s s?s s?F s?F s?o s?F}", "name", &one.name,
			   "skip", &one.skip, "failure", &one.failure, "ns_per_op", &one.ns_per_op,
			   "iterations", &one.iterations, "reported", &reported,
			   "reported_iterations", &one.reported.iterations))
		return error_new(FAULT_MEASURE, "%s", problem.text);
	if (!one.skip && !one.failure &&
	    !(one.ns_per_op >= DELETED_NS_PER_OP && one.iterations >= 1))
		one.skip = "it takes no time, as when the compiler has deleted its loop";
	if (one.skip || one.failure)
		one = (struct own_result){ one.name, masked(one.skip), masked(one.failure), NAN,
					   .iterations = NAN };
	else
		one.reported = (struct reported_run){ one.reported.iterations >= 1
							      ? one.reported.iterations
							      : one.iterations,
						      reported_values_from_json(reported) };
	one.name = text_intern(one.name);
	g_hash_table_insert(results, (void *)one.name, g_memdup2(&one, sizeof one));
	return NULL;
}

struct error *own_report_read(const char *path, GHashTable **results)
{
	json_auto_t *list = NULL;
	g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct error *err = json_document_load(path, MOST_REPORT_SIZE, &list);
	for (size_t i = 0; !err && i < json_array_size(list); i++)
		err = add_result(all, json_array_get(list, i));
	if (err) {
		err->fault = FAULT_MEASURE;
		return error_wrap(err, "the report of the framework's own runner");
	}
	*results = g_steal_pointer(&all);
	return NULL;
}

struct error *own_report_fill_batch(const struct launch *launch, struct batch *batch)
{
	g_autofree char *path = launch_report_path(launch);
	g_autoptr(GHashTable) results = NULL;
	struct error *err = own_report_read(path, &results);
	unlink(path);
	TRY(err);
	const struct own_result *own =
		g_hash_table_lookup(results, launch->bench_case->program->own.name);
	if (!own)
		return error_hint(
			error_new(FAULT_MEASURE, "the framework's own runner left it out"),
			"check that its name is the same in every run");
	if (own->skip)
		return error_skip(own->skip);
	if (own->failure)
		return error_new(FAULT_MEASURE, "it failed in the framework's own runner: %s",
				 own->failure);
	double busy_share = fmin(batch->cpu_ns / batch->elapsed_ns, 1);
	batch->iterations = (uint64_t)own->iterations;
	batch->elapsed_ns = own->ns_per_op * own->iterations;
	batch->cpu_ns = batch->thread_cpu_ns = busy_share * batch->elapsed_ns;
	batch->waited_ns = 0;
	return NULL;
}

char *own_report_span_path(const struct launch *launch)
{
	return g_strconcat(launch->log_path, ".span", NULL);
}

void own_report_add_span(const struct launch *launch, GArray *stretches)
{
	g_autofree char *path = own_report_span_path(launch), *text = file_peek("%s", path);
	unlink(path);
	char *rest;
	struct stretch span = { .from_ns = g_ascii_strtoull(text ?: "", &rest, 10) };
	span.to_ns = g_ascii_strtoull(rest, NULL, 10);
	if (span.to_ns > span.from_ns)
		g_array_append_val(stretches, span);
}

double own_report_time_each(const struct launch *launch, double in_all_ns)
{
	double cases = 1;
	for (const char *at = launch->bench_case->program->own.company; *at; at++)
		cases += *at == '\n';
	return fmax(in_all_ns / cases, OWN_BRIEF_NS);
}
