#include "report/export/benchmark_json.h"

#include "store/json.h"

// Its readers do sums on whatever key is there, so one that was not measured is absent, not null.
static void set_figure(json_t *object, const char *key, double figure)
{
	if (isfinite(figure))
		json_object_set_new(object, key, json_figure(figure));
}

// One entry a case: dashboards take repetitions for separate benchmarks.
static void add_benchmark(json_t *list, const struct measurement *one)
{
	if (!one || one->failure || !isfinite(one->ns_per_op))
		return;
	g_autofree char *name = case_name(one->operation, one->scenario);
	json_t *entry =
		json_pack("{so sI si so ss si si si}", "name", json_text(name), "family_index",
			  (json_int_t)json_array_size(list), "per_family_instance_index", 0,
			  "run_name", json_text(name), "run_type", "iteration", "repetitions", 1,
			  "repetition_index", 0, "threads", 1);
	set_figure(entry, "iterations", one->iterations);
	set_figure(entry, "real_time", one->ns_per_op);
	set_figure(entry, "cpu_time", measurement_per_op(one, "task-clock"));
	json_object_set_new(entry, "time_unit", json_string("ns"));
	set_figure(entry, "bytes_per_second", one->input_bytes / one->ns_per_op * 1e9);
	set_figure(entry, "allocs_per_iter", one->allocations_per_op);
	set_figure(entry, "bytes_per_iter", one->bytes_per_op);
	set_figure(entry, "instructions_per_iter", one->instructions_per_op);
	json_array_append_new(list, entry);
}

static void write_document(GString *out, const char *date, const char *commit,
			   const struct host *host, json_t *benchmarks)
{
	json_t *context = json_pack("{so ss so so}", "date", json_text(date), "executable",
				    "profile-hot-path", "commit", json_text(commit), "cpu_model",
				    json_text(host->cpu_model));
	set_figure(context, "num_cpus", host->cpus_online ? (double)host->cpus_online : NAN);
	json_auto_t *document = json_pack("{so so}", "context", context, "benchmarks", benchmarks);
	g_autoptr(GString) text = json_document(document);
	g_string_append(out, text->str);
}

void benchmark_json_write_result(GString *out, const struct result *result)
{
	json_t *list = json_array();
	for (guint i = 0; i < result->cases->len; i++)
		add_benchmark(list, result->cases->pdata[i]);
	write_document(out, result->date, result->commit, &result->host, list);
}

void benchmark_json_write_comparison(GString *out, const struct comparison *comparison)
{
	json_t *list = json_array();
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		add_benchmark(list, change->sides[HEAD]);
	}
	write_document(out, comparison->date, comparison->sides[HEAD].commit,
		       &comparison->sides[HEAD].host, list);
}
