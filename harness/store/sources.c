#include "store/sources.h"

#include "base/file.h"
#include "base/trust.h"
#include "store/json.h"
#include "store/result.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_FILE_BYTES (16 << 20)
#define MOST_FILES 100
#define MOST_PLACES 600
#define MOST_LINE_BYTES 240
#define MOST_KEPT_BYTES (300 << 10)
#define CONTEXT_LINES 4
#define LEAST_SHARE 0.0002
#define REMOVE_HINT "remove it to report without it"

struct place {
	const struct frame *frame;
	double self, total;
};

static int hotter_first(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	double lead = a->self != b->self ? a->self - b->self : a->total - b->total;
	return (lead < 0) - (lead > 0);
}

// A place for each frame. Recursion inflates a total, which only serves to choose.
static GArray *rank_places(const struct profile *profile)
{
	GArray *places = g_array_new(FALSE, TRUE, sizeof(struct place));
	g_array_set_size(places, profile->frames->len);
	g_autofree double *selves = g_new0(double, profile->nodes->len);
	g_autofree double *below = g_new0(double, profile->nodes->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		selves[tally->node] += (double)tally->weight;
	}
	for (guint i = profile->nodes->len - 1; i > PROFILE_ROOT; i--) {
		const struct node *node = profile_node(profile, i);
		struct place *place = &g_array_index(places, struct place, node->frame);
		place->frame = profile_node_frame(profile, i);
		place->self += selves[i];
		place->total += selves[i] + below[i];
		below[node->parent] += selves[i] + below[i];
	}
	g_array_sort(places, hotter_first);
	return places;
}

static bool is_later(struct timespec one, struct timespec other)
{
	return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

// A file's lines; none if it is not to be shown. The kernel's own files have a size of 0.
static GPtrArray *read_lines(const char *file, const char *root, const struct timespec *recorded)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	if (!root && !g_path_is_absolute(file))
		return lines;
	g_autofree char *path =
		g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(root, file, NULL);
	struct stat status;
	SCOPED(error) struct error *planted = trust_check_links(path);
	if (planted || stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    (recorded && is_later(status.st_mtim, *recorded)))
		return lines;
	g_autofree char *text = NULL;
	SCOPED(error) struct error *unread = file_read_text(path, MOST_FILE_BYTES, &text);
	for (const char *at = unread ? "" : text; *at;) {
		size_t length = strcspn(at, "\r\n");
		g_ptr_array_add(lines, g_strdup_printf("%.*s%s", (int)MIN(length, MOST_LINE_BYTES),
						       at, length > MOST_LINE_BYTES ? "..." : ""));
		at += length;
		at += *at == '\r';
		at += *at == '\n';
	}
	return lines;
}

// Gives the bytes that it added.
static size_t add_excerpt(json_t *files, const struct frame *frame, const GPtrArray *lines)
{
	if (frame->line > lines->len)
		return 0;
	json_t *excerpt = json_object_get(files, frame->file);
	if (!excerpt)
		json_object_set_new(files, frame->file, excerpt = json_object());
	size_t bytes = 0;
	uint32_t first = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1;
	for (uint32_t line = first; line <= MIN(frame->line + CONTEXT_LINES, lines->len); line++) {
		char key[16];
		g_snprintf(key, sizeof key, "%u", line);
		if (json_object_get(excerpt, key))
			continue;
		json_object_set_new(excerpt, key, json_text(lines->pdata[line - 1]));
		bytes += sizeof key + strlen(lines->pdata[line - 1]);
	}
	return bytes;
}

static json_t *read_excerpts(const struct profile *profile, const char *root,
			     const struct timespec *recorded)
{
	json_t *files = json_object();
	g_autoptr(GHashTable) texts =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GArray) places = rank_places(profile);
	size_t bytes = 0, taken = 0;
	for (guint i = 0; i < places->len && taken < MOST_PLACES && bytes < MOST_KEPT_BYTES; i++) {
		const struct place *place = &g_array_index(places, struct place, i);
		const struct frame *frame = place->frame;
		if (!frame || !frame->file || !frame->line ||
		    place->total <= LEAST_SHARE * (double)profile->weight)
			continue;
		GPtrArray *lines = g_hash_table_lookup(texts, frame->file);
		if (!lines && json_object_size(files) >= MOST_FILES)
			continue;
		if (!lines) {
			lines = read_lines(frame->file, root, recorded);
			g_hash_table_insert(texts, (void *)frame->file, lines);
		}
		bytes += add_excerpt(files, frame, lines);
		taken += lines->len > 0;
	}
	return json_pack("{si so so}", "format", RESULT_FORMAT, "root", json_text(root), "files",
			 files);
}

static struct error *load(const char *path, json_t **out)
{
	json_auto_t *document = NULL;
	TRY(error_hint(json_document_load(path, MOST_FILE_BYTES, &document), REMOVE_HINT));
	TRY(error_wrap(result_refuse_newer(document), "%s", path));
	if (!json_is_object(json_object_get(document, "files")))
		return error_hint(error_new(FAULT_INPUT, "%s has no \"files\"", path), REMOVE_HINT);
	*out = json_incref(document);
	return NULL;
}

struct error *sources_gather(const struct profile *profile, const char *origin, const char *root,
			     json_t **out)
{
	struct stat recording = { 0 };
	if (origin) {
		g_autofree char *kept = g_build_filename(origin, SOURCES_NAME, NULL);
		if (g_file_test(kept, G_FILE_TEST_IS_REGULAR))
			return load(kept, out);
		// A recording of unknown age is older than every file.
		g_autofree char *trace = g_build_filename(origin, "perf.data", NULL);
		if (stat(trace, &recording) && stat(origin, &recording))
			recording = (struct stat){ 0 };
	}
	*out = read_excerpts(profile, root, origin ? &recording.st_mtim : NULL);
	return NULL;
}
