#include "trace/formats/perf_file.h"

#include "base/quantity.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>

#define WINDOW_BYTES ((size_t)4 * PERF_MOST_RECORD_BYTES)
#define RESIDENT_BYTES (8 << 20) // of the mapped file, and up to twice that
#define LARGEST_SECTION (16 << 20)
#define LARGEST_ATTR 4096
// What a compressed byte may unpack to, after an allowance. A real sample takes several bytes even
// if it differs from the last only in its time, and is 64 KiB at most.
#define MOST_RECORDS_A_BYTE 16
#define FREE_RECORDS (1 << 20)
#define MOST_BYTES_A_BYTE 16384
#define FREE_BYTES (256 << 20)

// Bytes on their way to being records.
struct window {
	size_t start, end;
	_Alignas(uint64_t) uint8_t bytes[WINDOW_BYTES];
};

struct perf_file {
	int fd;
	// Most of a sample is a copy of the stack, of which little is read. So it is not copied
	// again.
	uint8_t *map;
	uint64_t size, dropped;	     // the second is how much of the map was given back
	uint64_t position, data_end; // of the next record, and of the last
	struct perf_header *header;
	const char *partial;
	bool is_over;
	const struct perf_event_header *unread;

	// One zstd stream runs through all the compressed records, and splits others anywhere.
	ZSTD_DStream *stream;
	ZSTD_inBuffer packed;
	bool has_more_output;
	uint64_t packed_bytes, unpacked_bytes, unpacked_records;
	struct window unpacked;
	_Alignas(uint64_t) uint8_t realigned[PERF_MOST_RECORD_BYTES];
};

void perf_file_note_partial(struct perf_file *file, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *reason = g_strdup_vprintf(format, args);
	va_end(args);
	if (!file->partial)
		file->partial = text_intern(reason);
}

void perf_file_abandon(struct perf_file *file)
{
	perf_file_note_partial(file, "the file is damaged near byte %s of %s",
			       quantity_count((double)file->position).text,
			       quantity_count((double)file->size).text);
	file->is_over = true;
}

static void window_compact(struct window *window)
{
	memmove(window->bytes, window->bytes + window->start, window->end - window->start);
	window->end -= window->start;
	window->start = 0;
}

// NULL if the window holds no whole record.
static const struct perf_event_header *window_take(struct perf_file *file, struct window *window)
{
	struct perf_event_header header;
	if (window->end - window->start < sizeof header)
		return NULL;
	memcpy(&header, window->bytes + window->start, sizeof header);
	if (header.size < sizeof header)
		perf_file_abandon(file);
	if (file->is_over || header.size > window->end - window->start)
		return NULL;
	// What lies before it has been used, so it can move down to where it is aligned.
	uint8_t *aligned = window->bytes + window->start / sizeof(uint64_t) * sizeof(uint64_t);
	if (aligned != window->bytes + window->start)
		memmove(aligned, window->bytes + window->start, header.size);
	window->start += header.size;
	return (const struct perf_event_header *)aligned;
}

// NULL at the end.
static const struct perf_event_header *take_stored(struct perf_file *file)
{
	// Pages that are still needed come back from the page cache.
	if (file->position - file->dropped > 2 * RESIDENT_BYTES) {
		file->dropped = (file->position / RESIDENT_BYTES - 1) * RESIDENT_BYTES;
		madvise(file->map, file->dropped, MADV_DONTNEED);
	}
	const uint8_t *start = file->map + file->position;
	uint64_t left = file->data_end - file->position;
	struct perf_event_header header = { .size = sizeof header };
	if (left >= sizeof header)
		memcpy(&header, start, sizeof header);
	if (header.size < sizeof header)
		perf_file_abandon(file);
	else if (header.size > left && (left || file->unpacked.start != file->unpacked.end))
		perf_file_note_partial(file, "the file ends in the middle of a record");
	file->is_over |= header.size > left;
	if (file->is_over)
		return NULL;
	file->position += header.size;
	return (uintptr_t)start % sizeof(uint64_t) ? memcpy(file->realigned, start, header.size)
						   : (const void *)start;
}

static void unpack(struct perf_file *file)
{
	struct window *window = &file->unpacked;
	window_compact(window);
	ZSTD_outBuffer output = { window->bytes, WINDOW_BYTES, window->end };
	if (ZSTD_isError(ZSTD_decompressStream(file->stream, &output, &file->packed)))
		perf_file_abandon(file);
	file->unpacked_bytes += output.pos - window->end;
	window->end = output.pos;
	file->has_more_output = output.pos == output.size;
	if (file->unpacked_records > FREE_RECORDS + MOST_RECORDS_A_BYTE * file->packed_bytes ||
	    file->unpacked_bytes > FREE_BYTES + MOST_BYTES_A_BYTE * file->packed_bytes) {
		perf_file_note_partial(
			file, "it unpacks to more than the limit of %d records or %s for each byte",
			MOST_RECORDS_A_BYTE, quantity_size(MOST_BYTES_A_BYTE).text);
		file->is_over = true;
	}
}

static struct cursor body_of(const struct perf_event_header *record)
{
	return cursor_over(record + 1, record->size - sizeof *record);
}

static void start_unpacking(struct perf_file *file, const struct perf_event_header *record)
{
	struct cursor body = body_of(record);
	uint64_t size = record->type == PERF_FILE_COMPRESSED2 ? take64(&body) : cursor_left(&body);
	const void *bytes = take_items(&body, size, 1);
	if (!file->stream)
		file->stream = ZSTD_createDStream();
	if (body.overrun || !file->stream)
		perf_file_abandon(file);
	else
		file->packed = (ZSTD_inBuffer){ bytes, size, 0 };
	file->packed_bytes += record->size;
}

// Two kinds of record are followed by data that their own size leaves out.
static void skip_payload(struct perf_file *file, const struct perf_event_header *record)
{
	struct cursor body = body_of(record);
	uint64_t size = record->type == PERF_FILE_AUXTRACE ? take64(&body) : take32(&body);
	if (size > file->data_end - file->position) {
		perf_file_abandon(file);
		return;
	}
	file->position += size;
}

const struct perf_event_header *perf_file_next(struct perf_file *file)
{
	if (file->unread)
		return g_steal_pointer(&file->unread);
	while (!file->is_over) {
		const struct perf_event_header *record = window_take(file, &file->unpacked);
		file->unpacked_records += record != NULL;
		if (record)
			return record;
		if (file->packed.pos < file->packed.size || file->has_more_output) {
			unpack(file);
			continue;
		}
		record = take_stored(file);
		if (!record)
			break;
		if (record->type == PERF_FILE_COMPRESSED || record->type == PERF_FILE_COMPRESSED2)
			start_unpacking(file, record);
		else if (record->type == PERF_FILE_AUXTRACE ||
			 record->type == PERF_FILE_TRACING_DATA)
			skip_payload(file, record);
		else
			return record;
	}
	return NULL;
}

// NULL unless all of it is in the file. The caller frees it.
static void *read_section(const struct perf_file *file, struct perf_file_section section)
{
	if (section.offset > file->size || section.size > file->size - section.offset ||
	    section.size > LARGEST_SECTION)
		return NULL;
	g_autofree void *bytes = g_malloc(section.size + 1);
	ssize_t got = pread(file->fd, bytes, section.size, (off_t)section.offset);
	return got == (ssize_t)section.size ? g_steal_pointer(&bytes) : NULL;
}

static bool read_events(struct perf_file *file, const struct perf_file_header *start)
{
	g_autofree uint8_t *table = read_section(file, start->attrs);
	struct perf_file_section listed;
	if (!table || start->attr_size < sizeof listed || start->attr_size > LARGEST_ATTR)
		return false;
	size_t attr_size = start->attr_size - sizeof listed;
	uint64_t id_bytes = 0;
	for (size_t at = 0; at + start->attr_size <= start->attrs.size; at += start->attr_size) {
		memcpy(&listed, table + at + attr_size, sizeof listed);
		g_autofree void *ids = read_section(file, listed);
		id_bytes += listed.size;
		if (!ids || id_bytes > file->size ||
		    !perf_header_add_event(file->header, cursor_over(table + at, attr_size),
					   cursor_over(ids, listed.size)))
			return false;
	}
	return true;
}

static bool read_features(struct perf_file *file, uint64_t features)
{
	struct perf_file_section place = { file->data_end,
					   __builtin_popcountll(features) * sizeof place };
	g_autofree struct perf_file_section *table = read_section(file, place);
	bool is_whole = table != NULL;
	for (unsigned feature = 0, i = 0; table && feature <= PERF_FEATURE_EVENT_DESC; feature++) {
		if (!(features >> feature & 1))
			continue;
		struct perf_file_section section = table[i++];
		// Perf leaves a section empty where it could not learn the fact.
		if (feature < PERF_FEATURE_BUILD_ID || !section.size)
			continue;
		g_autofree void *bytes = read_section(file, section);
		is_whole &= bytes && perf_header_add_feature(file->header, feature,
							     cursor_over(bytes, section.size));
	}
	return is_whole;
}

static bool read_file_header(struct perf_file *file, const struct perf_file_header *start)
{
	if (file->size < sizeof *start || start->data.offset > file->size ||
	    !read_events(file, start))
		return false;
	file->position = start->data.offset;
	if (!start->data.size) {
		perf_file_note_partial(file, "the recording was never finished");
	} else if (start->data.size > file->size - file->position) {
		perf_file_note_partial(file, "the file was cut short, at %s of its %s of records",
				       quantity_size((double)(file->size - file->position)).text,
				       quantity_size((double)start->data.size).text);
	} else {
		file->data_end = file->position + start->data.size;
		if (!read_features(file, start->features[0]))
			perf_file_note_partial(file,
					       "the end of the file, which describes its host and "
					       "binaries, is cut short or damaged");
	}
	return true;
}

static bool take_header_record(struct perf_header *header, const struct perf_event_header *record)
{
	struct cursor body = body_of(record);
	if (record->type == PERF_FILE_ATTR) {
		struct cursor attr = body;
		take32(&attr); // the type
		uint32_t size = take32(&attr);
		const void *bytes = take_items(&body, size, 1);
		return bytes && perf_header_add_event(header, cursor_over(bytes, size), body);
	}
	if (record->type == PERF_FILE_BUILD_ID)
		return perf_header_add_feature(header, PERF_FEATURE_BUILD_ID,
					       cursor_over(record, record->size));
	if (record->type != PERF_FILE_FEATURE)
		return true;
	uint64_t feature = take64(&body);
	return perf_header_add_feature(header, feature, body);
}

static bool read_pipe_header(struct perf_file *file)
{
	file->position = MIN(PERF_PIPE_HEADER_BYTES, file->size);
	const struct perf_event_header *record;
	while ((record = perf_file_next(file)) && record->type >= PERF_FILE_FIRST_OWN_RECORD)
		if (!take_header_record(file->header, record))
			return false;
	file->unread = record;
	return true;
}

static bool is_named_etl(const char *path)
{
	return g_regex_match_simple("\\.etlx?(\\.zip)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static struct error *refuse(const char *path, const char *what, const char *remedy)
{
	return error_hint(error_new(FAULT_INPUT, "%s is %s", path, what), "%s", remedy);
}

static struct error *refuse_directory(const char *path)
{
	return refuse(path, "in perf's directory format, which cannot be read",
		      "record without --threads and --kcore");
}

static struct error *check_kind(const char *path, const struct perf_file_header *start)
{
	const char *magic = start->magic, *record = "give a file that perf record wrote";
	if (!memcmp(magic, PERF_FILE_MAGIC, sizeof start->magic))
		return start->size != PERF_PIPE_HEADER_BYTES &&
				       start->features[0] >> PERF_FEATURE_DIR_FORMAT & 1
			       ? refuse_directory(path)
			       : NULL;
	if (!memcmp(magic, PERF_FILE_MAGIC_SWAPPED, sizeof start->magic))
		return refuse(path, "from a machine of the other byte order",
			      "fold its stacks on that machine, and give those");
	return refuse(path, "not a perf.data file", record);
}

struct error *perf_file_open(const char *path, struct perf_file **out)
{
	if (is_named_etl(path))
		return refuse(path, "a Windows ETW trace (.etl), not a perf.data",
			      "open it in PerfView or Windows Performance Analyzer");
	SCOPED(perf_file) struct perf_file *file = g_new0(struct perf_file, 1);
	file->header = perf_header_new();
	file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	if (file->fd < 0 || fstat(file->fd, &status))
		return error_errno(FAULT_INPUT, "cannot open %s", path);
	if (S_ISDIR(status.st_mode))
		return refuse_directory(path);
	file->size = file->data_end = status.st_size;
	struct perf_file_header start = { 0 };
	if (pread(file->fd, &start, sizeof start, 0) < 0)
		return error_errno(FAULT_INPUT, "cannot read %s", path);
	TRY(check_kind(path, &start));
	file->map = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->fd, 0);
	if (file->map == MAP_FAILED)
		return error_errno(FAULT_INPUT, "cannot map %s", path);

	bool is_sound = start.size == PERF_PIPE_HEADER_BYTES ? read_pipe_header(file)
							     : read_file_header(file, &start);
	if (!is_sound || !file->header->events->len)
		return refuse(path, "cut short or damaged in its header, so nothing can be read",
			      "copy the whole file, or record again");
	*out = g_steal_pointer(&file);
	return NULL;
}

bool perf_file_is_one(const char *path)
{
	char start[8];
	SCOPED(fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return is_named_etl(path) || (pread(fd, start, sizeof start, 0) == sizeof start &&
				      (!memcmp(start, PERF_FILE_MAGIC, 7) ||
				       !memcmp(start, PERF_FILE_MAGIC_SWAPPED, sizeof start)));
}

void perf_file_close(struct perf_file *file)
{
	if (!file)
		return;
	if (file->map && file->map != MAP_FAILED)
		munmap(file->map, file->size);
	fd_cleanup(&file->fd);
	ZSTD_freeDStream(file->stream);
	perf_header_free(file->header);
	g_free(file);
}

const struct perf_header *perf_file_header(const struct perf_file *file)
{
	return file->header;
}

const char *perf_file_partial(const struct perf_file *file)
{
	return file->partial;
}

bool perf_file_keeps(const struct perf_file *file, const struct perf_event_header *record)
{
	return (uintptr_t)record - (uintptr_t)file->map < file->size;
}
