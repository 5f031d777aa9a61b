#include "report/export/speedscope.h"

#include "model/ranking.h"
#include "store/json.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

static json_t *frames_to_json(const struct profile *profile)
{
	json_t *frames = json_array();
	for (guint i = 0; i < profile->functions->len; i++) {
		const struct function *function = profile_function(profile, i);
		json_array_append_new(frames,
				      json_pack("{ss ss*}", "name", function->name, "file",
						*function->module ? function->module : NULL));
	}
	return frames;
}

static json_t *thread_to_json(const struct subject *subject, const struct ranked_thread *ranked)
{
	const struct thread *thread =
		&g_array_index(subject->profile->threads, struct thread, ranked->thread);
	const char *event = subject->measurement->sampling.event;
	const char *unit = subject->profile->kind == PROFILE_ALLOCATIONS ? "bytes" : "none";
	if (subject->profile->kind == PROFILE_WALL ||
	    !g_strcmp0(subject->measurement->sampling.total_unit, "nanoseconds") ||
	    (event && !subject->measurement->sampling.is_foreign &&
	     (g_str_has_prefix(event, "cpu-clock") || g_str_has_prefix(event, "task-clock"))))
		unit = "nanoseconds";
	g_autofree char *name =
		g_strdup_printf("%s (pid %d, tid %d)", thread->name, thread->pid, thread->tid);
	return json_pack("{ss so ss si so s[] s[]}", "type", "sampled", "name",
			 json_text(thread->tid || *thread->name ? name : subject->title), "unit",
			 unit, "startValue", 0, "endValue", json_figure((double)ranked->weight),
			 "samples", "weights");
}

// Stacks share `numbers`, one integer for each function, which takes a fifth of the memory.
static void add_stack(json_t *thread, const struct call_tree *tree, const struct tally *tally,
		      const json_t *numbers)
{
	g_autoptr(GArray) path = call_tree_path(tree, tree->call_of_node[tally->node]);
	json_t *stack = json_array();
	for (guint i = 0; i < path->len; i++)
		json_array_append(
			stack,
			json_array_get(numbers,
				       tree->calls[g_array_index(path, uint32_t, i)].function));
	json_array_append_new(json_object_get(thread, "samples"), stack);
	json_array_append_new(json_object_get(thread, "weights"),
			      json_figure((double)tally->weight));
}

static int append_text(const char *text, size_t size, void *out)
{
	g_string_append_len(out, text, (gssize)size);
	return 0;
}

void speedscope_write(GString *out, const struct subject *subject)
{
	const struct profile *profile = subject->profile;
	g_autoptr(GArray) ranked = ranking_threads(profile);
	g_autofree json_t **threads = g_new0(json_t *, profile->threads->len + 1);
	json_t *profiles = json_array();
	for (guint i = 0; i < ranked->len; i++) {
		const struct ranked_thread *thread =
			&g_array_index(ranked, struct ranked_thread, i);
		threads[thread->thread] = thread_to_json(subject, thread);
		json_array_append_new(profiles, threads[thread->thread]);
	}
	json_auto_t *numbers = json_array();
	for (guint i = 0; i < profile->functions->len; i++)
		json_array_append_new(numbers, json_integer(i));
	SCOPED(call_tree) struct call_tree *tree = call_tree_new(profile, CALL_TREE_EXACT);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		if (tally->weight && threads[tally->thread])
			add_stack(threads[tally->thread], tree, tally, numbers);
	}

	g_autofree char *name = g_strconcat(
		subject->title, subject->measurement->sampling.partial ? " (partial)" : "", NULL);
	json_auto_t *document = json_pack("{ss so ss s{so} so}", "$schema", SCHEMA, "name",
					  json_text(name), "exporter", "profile-hot-path", "shared",
					  "frames", frames_to_json(profile), "profiles", profiles);
	json_dump_callback(document, append_text, out, JSON_COMPACT);
	g_string_append_c(out, '\n');
}
