#include "bench/plan/tree_diff.h"

#include "base/file.h"
#include "trace/symbols/loaded_bytes.h"

#include <fnmatch.h>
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
	const char *const marks[] = { trees->tops[side], trees->commits[side] };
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

bool tree_diff_is_same_text(const struct tree_diff *trees, const char *base, const char *head)
{
	return g_str_equal(base, head) || are_equal(trees, bytes_of(base), bytes_of(head));
}

// NULL if it cannot be read.
static GBytes *map(const struct tree_diff *trees, enum side side, const char *inside)
{
	g_autofree char *path = g_build_filename(trees->tops[side], inside, NULL);
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					      ? g_mapped_file_new(path, FALSE, NULL)
					      : NULL;
	return file ? g_mapped_file_get_bytes(file) : NULL;
}

static GByteArray *loaded_of(GBytes *file)
{
	return loaded_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
}

static bool compare_contents(const struct tree_diff *trees, const char *inside)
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

bool tree_diff_is_same(struct tree_diff *trees, const char *inside)
{
	if (g_str_has_suffix(inside, "/"))
		return !g_hash_table_contains(trees->changed, inside);
	struct stat status[SIDES];
	read_status(trees, inside, status);
	// A temporary file, which both have removed again.
	if (!status[BASE].st_mode && !status[HEAD].st_mode)
		return !g_hash_table_contains(trees->changed, inside);
	char *key = g_strdup_printf("%ld.%ld %ld.%ld %s", status[BASE].st_ctim.tv_sec,
				    status[BASE].st_ctim.tv_nsec, status[HEAD].st_ctim.tv_sec,
				    status[HEAD].st_ctim.tv_nsec, inside);
	void *is_same;
	if (!g_hash_table_lookup_extended(trees->verdicts, key, NULL, &is_same))
		is_same = GINT_TO_POINTER((status[BASE].st_mode & S_IXUSR) ==
						  (status[HEAD].st_mode & S_IXUSR) &&
					  compare_contents(trees, inside));
	g_hash_table_insert(trees->verdicts, key, is_same);
	return is_same;
}

bool tree_diff_mentions(const struct tree_diff *trees, const char *inside, const GPtrArray *names)
{
	g_autoptr(GBytes) file = names->len ? map(trees, HEAD, inside) : NULL;
	if (!file || g_bytes_get_size(file) > LARGEST_INSPECTED)
		return false;
	g_autoptr(GByteArray) bytes = loaded_of(file);
	for (guint i = 0; i < names->len; i++) {
		g_autoptr(GBytes) wide = in_utf16(names->pdata[i]);
		if (find(bytes, bytes->data, names->pdata[i], strlen(names->pdata[i])) ||
		    find(bytes, bytes->data, g_bytes_get_data(wide, NULL), g_bytes_get_size(wide)))
			return true;
	}
	return false;
}

static bool is_same_link(const struct tree_diff *trees, const char *inside)
{
	g_autofree char *base = g_build_filename(trees->tops[BASE], inside, NULL);
	g_autofree char *head = g_build_filename(trees->tops[HEAD], inside, NULL);
	g_autofree char *base_end = realpath(base, NULL), *head_end = realpath(head, NULL);
	return base_end && head_end ? tree_diff_is_same_text(trees, base_end, head_end)
				    : !base_end && !head_end;
}

static bool is_left_out(const char *inside)
{
	return !fnmatch("?(*/)@(.git|.pytest_cache|__pycache__|"
			".artifacts/@(profiling|compare|lua|profile-hot-path))",
			inside, FNM_EXTMATCH);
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

// Adds what it holds to `folders`.
static void compare_folder(struct tree_diff *trees, const char *folder, GPtrArray *folders)
{
	g_autoptr(GHashTable) names = names_in_either(trees, folder);
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (char *inside; g_hash_table_iter_next(&each, (void **)&inside, NULL);) {
		if (is_left_out(inside))
			continue;
		struct stat status[SIDES];
		read_status(trees, inside, status);
		mode_t base = status[BASE].st_mode, head = status[HEAD].st_mode;
		if ((base & S_IFMT) != (head & S_IFMT) &&
		    !g_str_equal(basename(inside), ".artifacts"))
			g_hash_table_add(trees->changed, g_strconcat(folder, "/", NULL));
		if (S_ISLNK(base) || S_ISLNK(head))
			trees->has_changed_link |= !is_same_link(trees, inside);
		else if (S_ISDIR(base) || S_ISDIR(head))
			g_ptr_array_add(folders, g_strdup(inside));
		else if (!tree_diff_is_same(trees, inside))
			g_hash_table_add(trees->changed, g_strdup(inside));
	}
}

static bool is_repository(const char *folder)
{
	g_autofree char *mark = g_build_filename(folder, ".git", NULL);
	return g_file_test(mark, G_FILE_TEST_EXISTS);
}

bool tree_diff_open(struct tree_diff *trees, const struct comparison_side sides[SIDES])
{
	*trees = (struct tree_diff){
		.changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	bool are_checkouts = sides[BASE].checkout && sides[HEAD].checkout;
	for (enum side side = BASE; side < SIDES; side++) {
		trees->tops[side] =
			are_checkouts ? checkout_top(sides[side].checkout) : sides[side].root;
		trees->commits[side] = sides[side].commit;
		if (sides[side].checkout)
			error_free(checkout_assume_unchanged(sides[side].checkout));
		if (!trees->tops[side] ||
		    !(trees->watches[side] = open_watch_new(trees->tops[side])))
			return false;
	}
	g_autofree char *base_parent = g_path_get_dirname(trees->tops[BASE]);
	g_autofree char *head_parent = g_path_get_dirname(trees->tops[HEAD]);
	trees->may_reach_out =
		!g_str_equal(base_parent, head_parent) &&
		!(is_repository(trees->tops[BASE]) && is_repository(trees->tops[HEAD]));

	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(folders, g_strdup(""));
	for (guint i = 0; i < folders->len; i++)
		compare_folder(trees, folders->pdata[i], folders);
	// Only now, since reading every file would overflow the queue of events.
	for (guint i = 0; i < folders->len; i++) {
		g_autofree char *bytecode =
			g_build_filename(folders->pdata[i], "__pycache__", NULL);
		for (enum side side = BASE; side < SIDES; side++) {
			open_watch_add(trees->watches[side], folders->pdata[i]);
			open_watch_add(trees->watches[side], bytecode);
		}
	}
	return true;
}

void tree_diff_cleanup(struct tree_diff *trees)
{
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&trees->watches[side], open_watch_close);
	g_clear_pointer(&trees->changed, g_hash_table_unref);
	g_clear_pointer(&trees->verdicts, g_hash_table_unref);
}
