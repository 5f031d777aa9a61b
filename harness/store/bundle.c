#include "store/bundle.h"

#include "base/atomic_file.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "store/destination.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define MOST_ENTRIES 20000
#define MOST_BYTES (8ULL << 30)
// Real traces shrink about ten times; only a file made to fill a disk shrinks a thousand.
#define MOST_GROWTH 500
#define ALWAYS_ALLOWED_BYTES (256ULL << 20)
#define COMPRESSION_LEVEL 6
#define CHUNK_BYTES (1 << 16)
#define IS_ENCRYPTED 1 // of an entry's flags
// With room for data that grows as it is deflated.
#define LEAST_FOR_ZIP64 (3ULL << 30)

struct entry {
	unz_file_info64 info;
	char path[UINT16_MAX + 1];
	const char *name; // under which it is unpacked, or NULL
};

static struct error *check_size(uint64_t entries, double bytes, double packed_bytes)
{
	if (entries > MOST_ENTRIES)
		return error_new(FAULT_INPUT, "it has %" PRIu64 " entries, and the limit is %d",
				 entries, MOST_ENTRIES);
	double limit = CLAMP(packed_bytes * MOST_GROWTH, ALWAYS_ALLOWED_BYTES, MOST_BYTES);
	if (bytes > limit)
		return error_new(FAULT_INPUT,
				 "it would unpack to %s, and the limit for its size is %s",
				 quantity_size(bytes).text, quantity_size(limit).text);
	return NULL;
}

static struct error *add_file(zipFile archive, const char *path, const char *file_path)
{
	SCOPED(file) FILE *file = fopen(file_path, "re");
	struct stat status;
	if (!file || fstat(fileno(file), &status))
		return error_errno(FAULT_INPUT, "cannot pack %s", file_path);
	struct tm at = { 0 };
	localtime_r(&status.st_mtime, &at);
	zip_fileinfo info = { .tmz_date = { .tm_sec = at.tm_sec,
					    .tm_min = at.tm_min,
					    .tm_hour = at.tm_hour,
					    .tm_mday = at.tm_mday,
					    .tm_mon = at.tm_mon,
					    .tm_year = MAX(at.tm_year + 1900, 1981) } };
	int code = zipOpenNewFileInZip64(archive, basename(file_path), &info, NULL, 0, NULL, 0,
					 NULL, Z_DEFLATED, COMPRESSION_LEVEL,
					 (uint64_t)status.st_size >= LEAST_FOR_ZIP64);
	char chunk[CHUNK_BYTES];
	while (code == ZIP_OK && !feof(file)) {
		TRY(interrupt_check());
		size_t got = fread(chunk, 1, sizeof chunk, file);
		if (ferror(file))
			return error_errno(FAULT_INPUT, "cannot pack %s", file_path);
		code = zipWriteInFileInZip(archive, chunk, got);
	}
	if (code != ZIP_OK || zipCloseFileInZip(archive) != ZIP_OK)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	return NULL;
}

struct error *bundle_pack(const char *folder, const char *path)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	double bytes = 0;
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *file = g_build_filename(folder, names->pdata[i], NULL);
		struct stat status;
		if (!destination_is_artifact(names->pdata[i]) || stat(file, &status) ||
		    !S_ISREG(status.st_mode))
			continue;
		bytes += (double)status.st_size;
		g_ptr_array_add(files, g_steal_pointer(&file));
	}
	// Better now than on the other machine, when the folder may be gone.
	TRY(error_hint(
		error_wrap(check_size(files->len, bytes, INFINITY), "cannot pack %s", folder),
		"copy the folder instead"));
	SCOPED(atomic_file) struct atomic_file *atomic = NULL;
	TRY(atomic_file_open(path, &atomic));
	zipFile archive = zipOpen64(atomic_file_path(atomic), APPEND_STATUS_CREATE);
	if (!archive)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	struct error *err = NULL;
	for (guint i = 0; i < files->len && !err; i++)
		err = add_file(archive, path, files->pdata[i]);
	if (zipClose(archive, NULL) != ZIP_OK && !err)
		err = error_errno(FAULT_MEASURE, "cannot write %s", path);
	return err ?: atomic_file_publish(atomic);
}

bool bundle_is_one(const char *path)
{
	SCOPED(file)
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	char magic[4];
	return file && fread(magic, sizeof magic, 1, file) == 1 &&
	       !memcmp(magic, "PK\3\4", sizeof magic);
}

static struct error *damaged(const char *what)
{
	return error_hint(error_new(FAULT_INPUT, "its %s is damaged", what),
			  "copy the whole file, or pack it again");
}

// They must be read in order, from 0.
static struct error *read_entry(unzFile archive, uint64_t index, struct entry *entry)
{
	if ((index ? unzGoToNextFile(archive) : unzGoToFirstFile(archive)) != UNZ_OK ||
	    unzGetCurrentFileInfo64(archive, &entry->info, entry->path, UINT16_MAX, NULL, 0, NULL,
				    0) != UNZ_OK)
		return damaged("list of entries");
	entry->path[entry->info.size_filename] = '\0';
	const char *name = entry->path + strlen(entry->path);
	while (name > entry->path && name[-1] != '/' && name[-1] != '\\')
		name--;
	entry->name = destination_is_artifact(name) ? name : NULL;
	return NULL;
}

static struct error *extract(unzFile archive, const struct entry *entry, const char *folder)
{
	if (entry->info.flag & IS_ENCRYPTED ||
	    (entry->info.compression_method && entry->info.compression_method != Z_DEFLATED))
		return error_hint(error_new(FAULT_INPUT,
					    "its %s is encrypted, or not compressed with deflate",
					    entry->name),
				  "unzip it, and name the folder");
	g_autofree char *path = g_build_filename(folder, entry->name, NULL);
	SCOPED(file) FILE *file = fopen(path, "wxe");
	if (!file && errno == EEXIST)
		return error_hint(
			error_new(FAULT_INPUT, "it holds more than one %s", entry->name),
			"a bundle is of one run: make it with profile-hot-path pack FOLDER");
	if (!file)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	if (unzOpenCurrentFile(archive) != UNZ_OK)
		return damaged(entry->name);

	char chunk[CHUNK_BYTES];
	uint64_t left = entry->info.uncompressed_size;
	for (int got; (got = unzReadCurrentFile(archive, chunk, sizeof chunk)); left -= got) {
		TRY(interrupt_check());
		if (got < 0 || (uint64_t)got > left)
			return damaged(entry->name);
		if (fwrite(chunk, got, 1, file) != 1 || fflush(file))
			return error_errno(FAULT_MEASURE, "cannot write %s", path);
	}
	// Closing it compares the checksum.
	return left || unzCloseCurrentFile(archive) != UNZ_OK ? damaged(entry->name) : NULL;
}

static struct error *extract_all(unzFile archive, double packed_bytes, const char *folder)
{
	unz_global_info64 whole = { 0 };
	unzGetGlobalInfo64(archive, &whole);
	g_autofree struct entry *entry = g_new0(struct entry, 1);
	// By the sizes that the entries declare, to which extract() then holds them.
	double bytes = 0;
	for (uint64_t i = 0; i < MIN(whole.number_entry, MOST_ENTRIES); i++) {
		TRY(read_entry(archive, i, entry));
		bytes += entry->name ? (double)entry->info.uncompressed_size : 0;
	}
	TRY(error_hint(check_size(whole.number_entry, bytes, packed_bytes),
		       "if you trust it, unzip it and name the folder"));
	for (uint64_t i = 0; i < whole.number_entry; i++) {
		TRY(read_entry(archive, i, entry));
		if (entry->name)
			TRY(extract(archive, entry, folder));
	}
	return NULL;
}

struct error *bundle_unpack(const char *path, const char *folder)
{
	// Not the packed sizes that the entries declare: many can share the same bytes.
	struct stat status;
	if (stat(path, &status))
		return error_errno(FAULT_INPUT, "cannot open the bundle %s", path);
	unzFile archive = unzOpen64(path);
	if (!archive)
		return error_wrap(damaged("list of entries"), "cannot open the bundle %s", path);
	struct error *err = extract_all(archive, (double)status.st_size, folder);
	unzClose(archive);
	TRY(error_wrap(err, "%s", path));
	if (folder_holds(folder, "perf.data") || folder_holds(folder, "stacks.folded"))
		return NULL;
	return error_hint(error_new(FAULT_INPUT, "%s is a zip file with no trace in it", path),
			  "make a bundle with: profile-hot-path pack FOLDER");
}
