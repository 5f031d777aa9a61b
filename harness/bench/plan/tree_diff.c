#include "bench/plan/tree_diff.h"

#include "base/file.h"
#include "base/pattern.h"
#include "bench/project/git.h"
#include "trace/symbols/loaded_bytes.h"

#include <string.h>
#include <sys/stat.h>

#define LARGEST_INSPECTED (1 << 30)

static GBytes *in_utf16(const char *text)
{
	glong length = 0;
	gunichar2 *wide = g_utf8_to_utf16(text, -1, NULL, &length, NULL);
	return g_bytes_new_take(wide, length * sizeof *wide);
}

static guint8 *find(const GByteArray *bytes, const guint8 *from, const void *text, size_t size)
{
	return size && from ? memmem(from, bytes->data + bytes->len - from, text, size) : NULL;
}

// Puts one byte in the place of each.
static void fold(GByteArray *bytes, const void *text, size_t size)
{
	guint8 *to = find(bytes, bytes->data, text, size), *end = bytes->data + bytes->len;
	if (!to)
		return;
	for (guint8 *from = to, *next; from < end; from = next) {
		from += size;
		next = find(bytes, from, text, size) ?: end;
		*to++ = 1;
		to = (guint8 *)memmove(to, from, next - from) + (next - from);
	}
	g_byte_array_set_size(bytes, to - bytes->data);
}

static GByteArray *without_own_marks(const struct tree_diff *trees, enum side side,
				     GByteArray *bytes)
{
	const char *const marks[] = { trees->tops[side], trees->sides[side].commit };
	for (size_t i = 0; i < G_N_ELEMENTS(marks) && marks[i]; i++) {
		g_autoptr(GBytes) wide = in_utf16(marks[i]);
		fold(bytes, marks[i], strlen(marks[i]));
		fold(bytes, g_bytes_get_data(wide, NULL), g_bytes_get_size(wide));
	}
	return bytes;
}

// Takes both over.
static bool are_equal(const struct tree_diff *trees, GByteArray *base, GByteArray *head)
{
	g_autoptr(GBytes) one = g_byte_array_free_to_bytes(without_own_marks(trees, BASE, base));
	g_autoptr(GBytes) other = g_byte_array_free_to_bytes(without_own_marks(trees, HEAD, head));
	return g_bytes_equal(one, other);
}

static GByteArray *bytes_of(const char *text)
{
	return g_byte_array_append(g_byte_array_new(), (const guint8 *)text, strlen(text));
}

static bool is_same_text(const struct tree_diff *trees, const char *base, const char *head)
{
	return g_str_equal(base, head) || are_equal(trees, bytes_of(base), bytes_of(head));
}

static bool are_words_alike(const struct tree_diff *trees, const char *const *base,
			    const char *const *head)
{
	for (; *base && *head; base++, head++)
		if (!is_same_text(trees, *base, *head))
			return false;
	return !*base && !*head;
}

bool tree_diff_is_same_run(const struct tree_diff *trees, const struct program *one,
			   const struct program *other)
{
	const char *streams[] = { one->input_from ?: "", one->output_to ?: "", NULL };
	const char *other_streams[] = { other->input_from ?: "", other->output_to ?: "", NULL };
	return are_words_alike(trees, one->run, other->run) &&
	       are_words_alike(trees, streams, other_streams);
}

GBytes *tree_diff_map(const char *path)
{
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					      ? g_mapped_file_new(path, FALSE, NULL)
					      : NULL;
	return file ? g_mapped_file_get_bytes(file) : NULL;
}

static GBytes *map(const struct tree_diff *trees, enum side side, const char *inside)
{
	g_autofree char *path = g_build_filename(trees->tops[side], inside, NULL);
	return tree_diff_map(path);
}

static GByteArray *loaded_of(GBytes *file)
{
	return loaded_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
}

bool tree_diff_is_same_file(const struct tree_diff *trees, const char *inside)
{
	g_autoptr(GBytes) base = map(trees, BASE, inside), head = map(trees, HEAD, inside);
	if (!base || !head || g_bytes_equal(base, head))
		return base && head;
	return MAX(g_bytes_get_size(base), g_bytes_get_size(head)) <= LARGEST_INSPECTED &&
	       are_equal(trees, loaded_of(base), loaded_of(head));
}

// What a side lacks has a mode of 0.
static void read_status(const struct tree_diff *trees, const char *inside,
			struct stat status[SIDES])
{
	for (enum side side = BASE; side < SIDES; side++) {
		g_autofree char *path = g_build_filename(trees->tops[side], inside, NULL);
		if (lstat(path, &status[side]))
			status[side] = (struct stat){ 0 };
	}
}

static bool is_same_link(const struct tree_diff *trees, const char *inside)
{
	g_autofree char *base = g_build_filename(trees->tops[BASE], inside, NULL);
	g_autofree char *head = g_build_filename(trees->tops[HEAD], inside, NULL);
	g_autofree char *base_end = realpath(base, NULL), *head_end = realpath(head, NULL);
	return base_end && head_end ? is_same_text(trees, base_end, head_end)
				    : !base_end && !head_end;
}

bool tree_diff_leaves_out(const char *inside)
{
	return pattern_fits("(^|/)(\\.git|\\.pytest_cache|__pycache__|"
			    "\\.artifacts/(profiling|compare|lua|profile-hot-path))(/|$)",
			    inside);
}

static GHashTable *names_in_either(const struct tree_diff *trees, const char *folder)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (enum side side = BASE; side < SIDES; side++) {
		g_autofree char *path = g_build_filename(trees->tops[side], folder, NULL);
		g_autoptr(GPtrArray) own = folder_list(path);
		for (guint i = 0; i < own->len; i++)
			g_hash_table_add(names, g_build_filename(folder, own->pdata[i], NULL));
	}
	return names;
}

static void mark(struct tree_diff *trees, const char *inside, enum difference difference)
{
	g_hash_table_insert(trees->changed, g_strdup(inside),
			    GINT_TO_POINTER(MAX(difference, tree_diff_lookup(trees, inside))));
}

// With all that it holds. False if its folder lists something else on each side.
static bool compare(struct tree_diff *trees, const char *inside)
{
	if (tree_diff_leaves_out(inside))
		return true;
	struct stat status[SIDES];
	read_status(trees, inside, status);
	mode_t base = status[BASE].st_mode, head = status[HEAD].st_mode;
	bool is_listed_alike =
		!((base ^ head) & S_IFMT) || g_str_equal(basename(inside), ".artifacts");
	if (!is_listed_alike || (S_ISREG(base) && (base ^ head) & S_IXUSR))
		mark(trees, inside, DIFFERENCE_IN_KIND);
	if (S_ISLNK(base) || S_ISLNK(head)) {
		trees->has_changed_link |= !is_same_link(trees, inside);
	} else if (S_ISDIR(base) || S_ISDIR(head)) {
		g_autoptr(GHashTable) names = names_in_either(trees, inside);
		GHashTableIter each;
		g_hash_table_iter_init(&each, names);
		for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
			if (!compare(trees, name))
				mark(trees, inside, DIFFERENCE_IN_CONTENT);
	} else if (base && head && !tree_diff_is_same_file(trees, inside)) {
		mark(trees, inside, DIFFERENCE_IN_CONTENT);
	}
	return is_listed_alike;
}

void tree_diff_compare_all(struct tree_diff *trees)
{
	compare(trees, "");
}

// Takes git's list of paths, in which one with unusual characters is quoted.
static void compare_listed(struct tree_diff *trees, char *listing)
{
	for (char *line; (line = strsep(&listing, "\n"));) {
		g_autofree char *quoted =
			*line == '"' ? g_strndup(line + 1, strlen(line) - 2) : NULL;
		g_autofree char *path = quoted ? g_strcompress(quoted) : g_strdup(line);
		if (*path)
			compare(trees, path);
	}
}

// The work tree that a side was checked out from, if the other is that or another checkout of it.
static const char *common_origin(const struct comparison_side sides[SIDES])
{
	enum side side = sides[BASE].checkout ? BASE : HEAD;
	const struct checkout *checkout = sides[side].checkout;
	if (!checkout)
		return NULL;
	const char *origin = checkout_origin(checkout);
	g_autofree char *project = g_strconcat(
		origin, checkout_folder(checkout) + strlen(checkout_top(checkout)), NULL);
	const struct comparison_side *other = &sides[side_other(side)];
	return other->checkout || g_str_equal(project, other->root) ? origin : NULL;
}

static struct error *ask_git(struct tree_diff *trees, const char *origin)
{
	const struct comparison_side *sides = trees->sides;
	bool has_work_tree_files = false;
	for (enum side side = BASE; side < SIDES; side++)
		has_work_tree_files |= !sides[side].checkout || sides[side].has_work_tree_files;
	g_autofree char *committed = NULL, *edited = NULL, *added = NULL;
	TRY(git_run(origin, NULL, &committed, "diff-tree", "-r", "--name-only", sides[BASE].commit,
		    sides[HEAD].commit, NULL));
	if (has_work_tree_files) {
		TRY(git_run(origin, NULL, &edited, "diff-index", "--name-only", "HEAD", NULL));
		TRY(git_run(origin, NULL, &added, "ls-files", "--others", "--exclude-standard",
			    "--exclude=.artifacts", NULL));
	}
	compare_listed(trees, committed);
	compare_listed(trees, edited);
	compare_listed(trees, added);
	return NULL;
}

void tree_diff_compare_sources(struct tree_diff *trees)
{
	const char *origin = common_origin(trees->sides);
	bool can_ask = origin && trees->sides[BASE].commit && trees->sides[HEAD].commit;
	SCOPED(error) struct error *err = can_ask ? ask_git(trees, origin) : NULL;
	if (!can_ask || err)
		tree_diff_compare_all(trees);
}

enum difference tree_diff_lookup(const struct tree_diff *trees, const char *inside)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(trees->changed, inside));
}

static bool is_repository(const char *folder)
{
	g_autofree char *mark = g_build_filename(folder, ".git", NULL);
	return g_file_test(mark, G_FILE_TEST_EXISTS);
}

void tree_diff_open(struct tree_diff *trees, const struct comparison_side sides[SIDES])
{
	*trees = (struct tree_diff){
		.sides = sides,
		.changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	const char *origin = common_origin(sides);
	for (enum side side = BASE; side < SIDES; side++) {
		const struct checkout *checkout = sides[side].checkout;
		const char *top = origin && checkout ? checkout_top(checkout) : origin;
		char real[PATH_MAX];
		trees->tops[side] = g_strdup(top && realpath(top, real) ? real : sides[side].root);
	}
	g_autofree char *base_parent = g_path_get_dirname(trees->tops[BASE]);
	g_autofree char *head_parent = g_path_get_dirname(trees->tops[HEAD]);
	trees->may_reach_out =
		!g_str_equal(base_parent, head_parent) &&
		!(is_repository(trees->tops[BASE]) && is_repository(trees->tops[HEAD]));
}

void tree_diff_cleanup(struct tree_diff *trees)
{
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&trees->tops[side], g_free);
	g_clear_pointer(&trees->changed, g_hash_table_unref);
}
