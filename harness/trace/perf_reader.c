#include "trace/perf_reader.h"

#include "trace/perf_format.h"

#include <string.h>

struct perf_reader {
	char *path;
	FILE *file;
	struct perf_event_attr attr;
	uint64_t left; // bytes of records
	union {
		struct perf_event_header header;
		uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
	} current;
};

static struct error *damaged(const struct perf_reader *reader)
{
	return error_new(FAULT_INPUT, "%s is damaged at byte %ld", reader->path,
			 ftell(reader->file));
}

struct error *perf_reader_open(const char *path, struct perf_reader **out)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return error_errno(FAULT_INPUT, "cannot open %s", path);
	SCOPED(perf_reader) struct perf_reader *reader = g_new0(struct perf_reader, 1);
	reader->path = g_strdup(path);
	reader->file = file;

	struct perf_file_header header;
	if (fread(&header, sizeof header, 1, file) != 1 ||
	    memcmp(header.magic, PERF_FILE_MAGIC, sizeof header.magic) != 0)
		return error_new(FAULT_INPUT, "%s is not a perf.data file", path);
	size_t attr_size =
		MIN(header.attr_size - sizeof(struct perf_file_section), sizeof reader->attr);
	if (fseek(file, (long)header.attrs.offset, SEEK_SET) ||
	    fread(&reader->attr, attr_size, 1, file) != 1 ||
	    fseek(file, (long)header.data.offset, SEEK_SET))
		return damaged(reader);
	reader->left = header.data.size;
	*out = g_steal_pointer(&reader);
	return NULL;
}

void perf_reader_close(struct perf_reader *reader)
{
	if (!reader)
		return;
	fclose(reader->file);
	g_free(reader->path);
	g_free(reader);
}

const struct perf_event_attr *perf_reader_attr(const struct perf_reader *reader)
{
	return &reader->attr;
}

struct error *perf_reader_next(struct perf_reader *reader, struct record *record)
{
	struct perf_event_header *header = &reader->current.header;
	while (reader->left) {
		if (fread(header, sizeof *header, 1, reader->file) != 1 ||
		    header->size < sizeof *header || header->size > reader->left)
			return damaged(reader);
		size_t body = header->size - sizeof *header;
		if (fread(&reader->current.words[1], 1, body, reader->file) != body)
			return damaged(reader);
		reader->left -= header->size;
		if (header->type && header->type < PERF_FILE_FIRST_OWN_RECORD)
			return record_decode(&reader->attr, header, record) ? NULL
									    : damaged(reader);
	}
	record->type = 0;
	return NULL;
}
