#include "trace/formats/perf_writer.h"

#include "probe/event.h"
#include "probe/stream.h"
#include "trace/formats/perf_format.h"
#include "trace/formats/perf_header.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

// Perf refuses an attr that is longer than the ones it knows.
#define ATTR_BYTES PERF_ATTR_SIZE_VER5
// Perf holds records back until a round ends.
#define RECORDS_IN_A_ROUND 4096

struct perf_writer {
	char *path;
	FILE *file;
	char buffer[1 << 16];
	struct perf_file_header header;
	GByteArray *pending;
	GByteArray *event_descriptions;
	uint64_t records;
	uint64_t first_id;
	bool has_counts;
	const struct host *origin;
};

static void put(GByteArray *bytes, const void *data, size_t size)
{
	g_byte_array_append(bytes, data, size);
}

static void put64(GByteArray *bytes, uint64_t value)
{
	put(bytes, &value, sizeof value);
}

static void put32(GByteArray *bytes, uint32_t value)
{
	put(bytes, &value, sizeof value);
}

static size_t padded_size(const char *text)
{
	return (strlen(text) + 8) / 8 * 8;
}

static void put_text(GByteArray *bytes, const char *text)
{
	static const char zeros[8];
	put(bytes, text, strlen(text));
	put(bytes, zeros, padded_size(text) - strlen(text));
}

static void put_sized_text(GByteArray *bytes, const char *text)
{
	text = text ? text : "";
	put32(bytes, padded_size(text));
	put_text(bytes, text);
}

static struct error *flush(struct perf_writer *writer)
{
	size_t size = writer->pending->len;
	if (fwrite(writer->pending->data, 1, size, writer->file) != size)
		return error_errno(FAULT_MEASURE, "cannot write %s", writer->path);
	g_byte_array_set_size(writer->pending, 0);
	return NULL;
}

// The attr as if the kernel itself had made the call chains.
static struct perf_event_attr stored_attr(const struct perf_writer *writer,
					  const struct stream_event *event)
{
	struct perf_event_attr attr = event->attr;
	attr.size = ATTR_BYTES;
	attr.sample_type = STREAM_SAMPLE_TYPE | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	if (writer->has_counts)
		attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT;
	attr.sample_id_all = 1;
	attr.sample_regs_user = attr.sample_stack_user = 0;
	return attr;
}

struct error *perf_writer_open(const char *path, const GArray *events, struct perf_writer **out)
{
	FILE *file = fopen(path, "we");
	if (!file)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	SCOPED(perf_writer) struct perf_writer *writer = g_new0(struct perf_writer, 1);
	writer->path = g_strdup(path);
	writer->file = file;
	setvbuf(file, writer->buffer, _IOFBF, sizeof writer->buffer);
	writer->has_counts =
		perf_header_kind(g_array_index(events, struct stream_event, 0).name) != PROFILE_CPU;
	GByteArray *bytes = writer->pending = g_byte_array_new();
	GByteArray *descriptions = writer->event_descriptions = g_byte_array_new();

	struct perf_file_header *header = &writer->header;
	memcpy(header->magic, PERF_FILE_MAGIC, sizeof header->magic);
	header->size = sizeof *header;
	header->attr_size = ATTR_BYTES + sizeof(struct perf_file_section);
	header->attrs =
		(struct perf_file_section){ sizeof *header, events->len * header->attr_size };
	put(bytes, header, sizeof *header);

	g_autoptr(GByteArray) ids = g_byte_array_new();
	put32(descriptions, events->len);
	put32(descriptions, ATTR_BYTES);
	for (guint i = 0; i < events->len; i++) {
		const struct stream_event *event = &g_array_index(events, struct stream_event, i);
		struct perf_event_attr attr = stored_attr(writer, event);
		size_t id_bytes = event->ids->len * sizeof(uint64_t);
		put(bytes, &attr, ATTR_BYTES);
		put64(bytes, header->attrs.offset + header->attrs.size + ids->len);
		put64(bytes, id_bytes);
		put(ids, event->ids->data, id_bytes);

		g_autofree char *name =
			event->name ? g_strdup(event->name)
				    : g_strconcat(event_name(&attr),
						  attr.exclude_kernel ? ":u" : "", NULL);
		put(descriptions, &attr, ATTR_BYTES);
		put32(descriptions, event->ids->len);
		put_sized_text(descriptions, name);
		put(descriptions, event->ids->data, id_bytes);
	}
	if (ids->len)
		memcpy(&writer->first_id, ids->data, sizeof writer->first_id);
	put(bytes, ids->data, ids->len);
	// With this much, and a size of 0, a file that is never finished can still be read.
	header->data.offset = bytes->len;
	memcpy(bytes->data, header, sizeof *header);
	TRY(flush(writer));
	*out = g_steal_pointer(&writer);
	return NULL;
}

void perf_writer_set_origin(struct perf_writer *writer, const struct host *origin)
{
	writer->origin = origin;
}

static void put_thread(GByteArray *bytes, const struct record *record)
{
	put32(bytes, record->pid);
	put32(bytes, record->tid);
}

static void put_sample(const struct perf_writer *writer, const struct record *record)
{
	GByteArray *bytes = writer->pending;
	put64(bytes, record->id ?: writer->first_id);
	put64(bytes, record->sample.ip);
	put_thread(bytes, record);
	put64(bytes, record->time_ns);
	if (writer->has_counts)
		put64(bytes, record->sample.address);
	put64(bytes, record->cpu);
	put64(bytes, record->sample.period);
	put64(bytes, record->sample.chain_length);
	if (record->sample.chain_length)
		put(bytes, record->sample.chain, record->sample.chain_length * sizeof(uint64_t));
	if (writer->has_counts)
		put64(bytes, record->sample.count);
}

static void put_mapping(GByteArray *bytes, const struct record *record)
{
	const struct mapping_record *mapping = &record->mapping;
	put_thread(bytes, record);
	put64(bytes, mapping->start);
	put64(bytes, mapping->size);
	put64(bytes, mapping->file_offset);
	if (mapping->build_id_size) {
		put32(bytes, mapping->build_id_size);
		put(bytes, mapping->build_id, sizeof mapping->build_id);
	} else {
		put64(bytes, 0);
		put64(bytes, mapping->inode);
		put64(bytes, 0);
	}
	put32(bytes, PROT_READ | PROT_EXEC);
	put32(bytes, MAP_PRIVATE);
	put_text(bytes, mapping->path);
}

// False for a type that is not kept.
static bool put_body(const struct perf_writer *writer, const struct record *record, uint16_t *misc)
{
	GByteArray *bytes = writer->pending;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		put_sample(writer, record);
		return true;
	case PERF_RECORD_MMAP2:
		if (record->mapping.build_id_size)
			*misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		put_mapping(bytes, record);
		return true;
	case PERF_RECORD_COMM:
		put_thread(bytes, record);
		put_text(bytes, record->name);
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		put32(bytes, record->pid);
		put32(bytes, record->parent.pid);
		put32(bytes, record->tid);
		put32(bytes, record->parent.tid);
		put64(bytes, record->time_ns);
		return true;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		put32(bytes, record->other.pid);
		put32(bytes, record->other.tid);
		return true;
	case PERF_RECORD_SWITCH:
		return true;
	case PERF_RECORD_THROTTLE:
		put64(bytes, record->time_ns);
		put64(bytes, record->id);
		put64(bytes, record->id);
		return true;
	case PERF_RECORD_LOST:
		put64(bytes, record->id);
		put64(bytes, record->lost);
		return true;
	default:
		return false;
	}
}

struct error *perf_writer_add(struct perf_writer *writer, const struct record *record)
{
	GByteArray *bytes = writer->pending;
	struct perf_event_header header = { record->type, record->misc, 0 };
	g_byte_array_set_size(bytes, sizeof header);
	if (!put_body(writer, record, &header.misc)) {
		g_byte_array_set_size(bytes, 0);
		return NULL;
	}
	if (record->type != PERF_RECORD_SAMPLE) {
		struct stream_trailer trailer = {
			record->pid, record->tid, record->time_ns,
			record->cpu, 0,		  record->id ? record->id : writer->first_id
		};
		put(bytes, &trailer, sizeof trailer);
	}
	header.size = bytes->len;
	memcpy(bytes->data, &header, sizeof header);
	if (++writer->records % RECORDS_IN_A_ROUND == 0) {
		header = (struct perf_event_header){ PERF_FILE_FINISHED_ROUND, 0, sizeof header };
		put(bytes, &header, sizeof header);
	}
	writer->header.data.size += bytes->len;
	return flush(writer);
}

static void put_feature(GByteArray *bytes, const struct perf_writer *writer,
			enum perf_file_feature feature)
{
	struct utsname system;
	uname(&system);
	switch (feature) {
	case PERF_FEATURE_OSRELEASE:
		put_sized_text(bytes, writer->origin ? writer->origin->kernel : system.release);
		break;
	case PERF_FEATURE_ARCH:
		put_sized_text(bytes,
			       writer->origin ? writer->origin->architecture : system.machine);
		break;
	case PERF_FEATURE_NRCPUS:
		put32(bytes,
		      writer->origin ? writer->origin->cpus_online : sysconf(_SC_NPROCESSORS_CONF));
		put32(bytes,
		      writer->origin ? writer->origin->cpus_online : sysconf(_SC_NPROCESSORS_ONLN));
		break;
	default:
		put(bytes, writer->event_descriptions->data, writer->event_descriptions->len);
	}
}

struct error *perf_writer_finish(struct perf_writer *writer)
{
	static const enum perf_file_feature features[] = { PERF_FEATURE_OSRELEASE,
							   PERF_FEATURE_ARCH, PERF_FEATURE_NRCPUS,
							   PERF_FEATURE_EVENT_DESC };
	struct perf_file_header *header = &writer->header;
	uint64_t start = header->data.offset + header->data.size +
			 G_N_ELEMENTS(features) * sizeof(struct perf_file_section);
	g_autoptr(GByteArray) sections = g_byte_array_new();
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
		guint before = sections->len;
		put_feature(sections, writer, features[i]);
		put64(writer->pending, start + before);
		put64(writer->pending, sections->len - before);
		header->features[0] |= 1ULL << features[i];
	}
	put(writer->pending, sections->data, sections->len);
	TRY(flush(writer));
	if (fflush(writer->file) ||
	    pwrite(fileno(writer->file), header, sizeof *header, 0) != sizeof *header)
		return error_errno(FAULT_MEASURE, "cannot write %s", writer->path);
	return NULL;
}

void perf_writer_close(struct perf_writer *writer)
{
	if (!writer)
		return;
	fclose(writer->file);
	g_byte_array_unref(writer->pending);
	g_byte_array_unref(writer->event_descriptions);
	g_free(writer->path);
	g_free(writer);
}
