#include "store/bundle.h"

#include "base/atomic_file.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "store/destination.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#define MOST_ENTRIES 20000
#define MOST_BYTES (8ULL << 30)
// Real traces shrink about ten times; only a file made to fill a disk shrinks a thousand.
#define MOST_GROWTH 500
#define ALWAYS_ALLOWED_BYTES (256ULL << 20)
#define COMPRESSION_LEVEL 6

DEFINE_SCOPED(zip, zip_discard)
DEFINE_SCOPED(zip_file, zip_fclose)

static struct error *open_zip(const char *path, int flags, struct zip **archive)
{
	int code;
	*archive = zip_open(path, flags, &code);
	if (*archive)
		return NULL;
	zip_error_t cause;
	zip_error_init_with_code(&cause, code);
	struct error *err = error_new(FAULT_INPUT, "cannot open the bundle %s: %s", path,
				      zip_error_strerror(&cause));
	zip_error_fini(&cause);
	return flags & ZIP_CREATE ? err : error_hint(err, "copy the whole file, or pack it again");
}

// The name under which an entry is unpacked, or NULL.
static const char *artifact_name_of(const zip_stat_t *entry)
{
	const char *name = entry->name + strlen(entry->name);
	while (name > entry->name && name[-1] != '/' && name[-1] != '\\')
		name--;
	return destination_is_artifact(name) ? name : NULL;
}

// By the sizes that the entries declare, to which extract() then holds them.
static struct error *check_size(struct zip *archive, double packed_bytes)
{
	zip_int64_t entries = zip_get_num_entries(archive, 0);
	if (entries > MOST_ENTRIES)
		return error_new(FAULT_INPUT, "it has %ld entries, and the limit is %d", entries,
				 MOST_ENTRIES);
	double bytes = 0;
	zip_stat_t entry;
	for (zip_int64_t i = 0; i < entries; i++)
		if (!zip_stat_index(archive, i, 0, &entry) && artifact_name_of(&entry))
			bytes += (double)entry.size;
	double limit = CLAMP(packed_bytes * MOST_GROWTH, ALWAYS_ALLOWED_BYTES, MOST_BYTES);
	if (bytes > limit)
		return error_new(FAULT_INPUT,
				 "it would unpack to %s, and the limit for its size is %s",
				 quantity_size(bytes).text, quantity_size(limit).text);
	return NULL;
}

struct error *bundle_pack(const char *folder, const char *path)
{
	SCOPED(atomic_file) struct atomic_file *atomic = NULL;
	TRY(atomic_file_open(path, &atomic));
	SCOPED(zip) struct zip *archive = NULL;
	TRY(open_zip(atomic_file_path(atomic), ZIP_CREATE | ZIP_TRUNCATE, &archive));
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *file = g_build_filename(folder, names->pdata[i], NULL);
		if (!destination_is_artifact(names->pdata[i]) ||
		    !g_file_test(file, G_FILE_TEST_IS_REGULAR))
			continue;
		zip_source_t *source = zip_source_file(archive, file, 0, -1);
		zip_int64_t index = source ? zip_file_add(archive, names->pdata[i], source, 0) : -1;
		if (index < 0) {
			zip_source_free(source);
			return error_new(FAULT_INPUT, "cannot pack %s: %s", file,
					 zip_strerror(archive));
		}
		zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, COMPRESSION_LEVEL);
	}
	// Better now than on the other machine, when the folder may be gone.
	TRY(error_hint(error_wrap(check_size(archive, INFINITY), "cannot pack %s", folder),
		       "copy the folder instead"));
	if (zip_close(archive))
		return error_new(FAULT_MEASURE, "cannot write %s: %s", path, zip_strerror(archive));
	archive = NULL;
	return atomic_file_publish(atomic);
}

bool bundle_is_one(const char *path)
{
	SCOPED(file)
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	char magic[4];
	return file && fread(magic, sizeof magic, 1, file) == 1 &&
	       !memcmp(magic, "PK\3\4", sizeof magic);
}

static struct error *extract(struct zip *archive, const zip_stat_t *entry, const char *name,
			     const char *folder)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	SCOPED(file) FILE *file = fopen(path, "wxe");
	if (!file && errno == EEXIST)
		return error_hint(
			error_new(FAULT_INPUT, "it holds more than one %s", name),
			"a bundle is of one run: make it with profile-hot-path pack FOLDER");
	if (!file)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	SCOPED(zip_file) struct zip_file *source = zip_fopen_index(archive, entry->index, 0);
	if (!source)
		return error_new(FAULT_INPUT, "cannot read its %s: %s", name,
				 zip_strerror(archive));

	char chunk[1 << 16];
	zip_uint64_t left = entry->size;
	for (zip_int64_t got; (got = zip_fread(source, chunk, sizeof chunk)); left -= got) {
		TRY(interrupt_check());
		if (got < 0 || (zip_uint64_t)got > left)
			return error_new(FAULT_INPUT, "its %s is damaged: %s", name,
					 got < 0 ? zip_file_strerror(source)
						 : "longer than it says");
		if (fwrite(chunk, got, 1, file) != 1 || fflush(file))
			return error_errno(FAULT_MEASURE, "cannot write %s", path);
	}
	return NULL;
}

struct error *bundle_unpack(const char *path, const char *folder)
{
	SCOPED(zip) struct zip *archive = NULL;
	TRY(open_zip(path, ZIP_RDONLY, &archive));
	// Not the packed sizes that the entries declare: many can share the same bytes.
	struct stat status;
	if (stat(path, &status))
		return error_errno(FAULT_INPUT, "cannot open the bundle %s", path);
	TRY(error_hint(error_wrap(check_size(archive, (double)status.st_size), "%s", path),
		       "if you trust it, unzip it and name the folder"));
	zip_int64_t entries = zip_get_num_entries(archive, 0);
	bool has_trace = false;
	for (zip_int64_t i = 0; i < entries; i++) {
		zip_stat_t entry;
		const char *name =
			zip_stat_index(archive, i, 0, &entry) ? NULL : artifact_name_of(&entry);
		if (name)
			TRY(error_wrap(extract(archive, &entry, name, folder), "%s", path));
		has_trace |= !g_strcmp0(name, "perf.data") || !g_strcmp0(name, "stacks.folded");
	}
	if (has_trace)
		return NULL;
	return error_hint(error_new(FAULT_INPUT, "%s is a zip file with no trace in it", path),
			  "make a bundle with: profile-hot-path pack FOLDER");
}
