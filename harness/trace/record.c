#include "trace/record.h"

#include <string.h>

// Reading past the end gives zeros, and sets `overrun`.
struct cursor {
	const uint8_t *at, *end;
	bool overrun;
};

static const void *take_items(struct cursor *cursor, uint64_t count, size_t size)
{
	const uint8_t *start = cursor->at;
	if (count > (size_t)(cursor->end - start) / size) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += count * size;
	return start;
}

static void take_into(struct cursor *cursor, void *out, size_t size)
{
	const void *bytes = take_items(cursor, 1, size);
	if (bytes)
		memcpy(out, bytes, size);
}

static uint64_t take64(struct cursor *cursor)
{
	uint64_t value = 0;
	take_into(cursor, &value, sizeof value);
	return value;
}

static uint32_t take32(struct cursor *cursor)
{
	uint32_t value = 0;
	take_into(cursor, &value, sizeof value);
	return value;
}

static const uint64_t *take_words(struct cursor *cursor, uint64_t count)
{
	cursor->overrun |= (uintptr_t)cursor->at % sizeof(uint64_t) != 0;
	return cursor->overrun ? NULL : take_items(cursor, count, sizeof(uint64_t));
}

static const char *take_text(struct cursor *cursor)
{
	cursor->overrun |= !memchr(cursor->at, '\0', cursor->end - cursor->at);
	return (const char *)cursor->at;
}

static void take_thread(struct cursor *cursor, struct record *record)
{
	record->pid = (int32_t)take32(cursor);
	record->tid = (int32_t)take32(cursor);
}

static void skip_counts(struct cursor *cursor, uint64_t format)
{
	const uint64_t lost_count = 1U << 4; // PERF_FORMAT_LOST, which older headers lack
	uint64_t events = format & PERF_FORMAT_GROUP ? take64(cursor) : 1;
	take_words(cursor, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
							  PERF_FORMAT_TOTAL_TIME_RUNNING)));
	size_t words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | lost_count));
	take_items(cursor, events, words * sizeof(uint64_t));
}

static void take_user_state(const struct perf_event_attr *attr, struct cursor *cursor,
			    struct sample *sample)
{
	uint64_t abi = attr->sample_type & PERF_SAMPLE_REGS_USER ? take64(cursor) : 0;
	if (abi) {
		sample->register_mask = attr->sample_regs_user;
		const uint64_t *values =
			take_words(cursor, __builtin_popcountll(sample->register_mask));
		sample->registers = abi == PERF_SAMPLE_REGS_ABI_64 ? values : NULL;
	}
	uint64_t room = attr->sample_type & PERF_SAMPLE_STACK_USER ? take64(cursor) : 0;
	if (room) {
		sample->stack = take_items(cursor, room, 1);
		sample->stack_size = take64(cursor);
		cursor->overrun |= sample->stack_size > room;
	}
}

static void take_sample(const struct perf_event_attr *attr, struct cursor *cursor,
			struct record *record)
{
	uint64_t type = attr->sample_type;
	struct sample *sample = &record->sample;
	sample->in_kernel =
		(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	if (type & PERF_SAMPLE_IDENTIFIER)
		record->id = take64(cursor);
	if (type & PERF_SAMPLE_IP)
		sample->ip = take64(cursor);
	if (type & PERF_SAMPLE_TID)
		take_thread(cursor, record);
	if (type & PERF_SAMPLE_TIME)
		record->time_ns = take64(cursor);
	if (type & PERF_SAMPLE_ADDR)
		take64(cursor);
	if (type & PERF_SAMPLE_ID)
		record->id = take64(cursor);
	if (type & PERF_SAMPLE_STREAM_ID)
		take64(cursor);
	if (type & PERF_SAMPLE_CPU)
		record->cpu = (uint32_t)take64(cursor);
	sample->period = attr->freq ? 1 : attr->sample_period;
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = take64(cursor);
	if (type & PERF_SAMPLE_READ)
		skip_counts(cursor, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_length = take64(cursor);
		sample->chain = take_words(cursor, sample->chain_length);
	}
	if (type & PERF_SAMPLE_RAW)
		take_items(cursor, take32(cursor), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		uint64_t branches = take64(cursor);
		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			take64(cursor);
		take_items(cursor, branches, sizeof(struct perf_branch_entry));
	}
	take_user_state(attr, cursor, sample);
}

// Reads the fields that end every record but a sample, and moves the cursor's end before them.
static void take_trailer(const struct perf_event_attr *attr, struct cursor *body,
			 struct record *record)
{
	uint64_t type = attr->sample_type &
			(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
	ptrdiff_t size = (ptrdiff_t)sizeof(uint64_t) * __builtin_popcountll(type);
	body->overrun |= size > body->end - body->at;
	if (body->overrun)
		return;
	struct cursor cursor = { body->end - size, body->end, false };
	body->end = cursor.at;
	if (type & PERF_SAMPLE_TID)
		take_thread(&cursor, record);
	if (type & PERF_SAMPLE_TIME)
		record->time_ns = take64(&cursor);
	if (type & PERF_SAMPLE_ID)
		record->id = take64(&cursor);
	if (type & PERF_SAMPLE_STREAM_ID)
		take64(&cursor);
	if (type & PERF_SAMPLE_CPU)
		record->cpu = (uint32_t)take64(&cursor);
	if (type & PERF_SAMPLE_IDENTIFIER)
		record->id = take64(&cursor);
}

static void take_mapping(struct cursor *cursor, struct record *record)
{
	struct mapping_record *mapping = &record->mapping;
	take_thread(cursor, record);
	mapping->start = take64(cursor);
	mapping->size = take64(cursor);
	mapping->file_offset = take64(cursor);
	mapping->is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
	if (record->type == PERF_RECORD_MMAP2) {
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			mapping->build_id_size = take32(cursor) & 0xff;
			cursor->overrun |= mapping->build_id_size > BUILD_ID_MOST_BYTES;
			take_into(cursor, mapping->build_id, BUILD_ID_MOST_BYTES);
		} else {
			take64(cursor); // the device
			mapping->inode = take64(cursor);
			take64(cursor); // the inode's generation
		}
		take64(cursor); // protection and flags
	}
	mapping->path = take_text(cursor);
	record->type = PERF_RECORD_MMAP2;
}

bool record_decode(const struct perf_event_attr *attr, const struct perf_event_header *header,
		   struct record *record)
{
	memset(record, 0, sizeof *record);
	record->type = header->type;
	record->misc = header->misc;
	if (header->size < sizeof *header)
		return false;
	struct cursor cursor = { (const uint8_t *)(header + 1),
				 (const uint8_t *)header + header->size, false };
	if (header->type != PERF_RECORD_SAMPLE && attr->sample_id_all)
		take_trailer(attr, &cursor, record);

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(attr, &cursor, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mapping(&cursor, record);
		break;
	case PERF_RECORD_COMM:
		take_thread(&cursor, record);
		record->name = take_text(&cursor);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->pid = (int32_t)take32(&cursor);
		record->parent.pid = (int32_t)take32(&cursor);
		record->tid = (int32_t)take32(&cursor);
		record->parent.tid = (int32_t)take32(&cursor);
		break;
	case PERF_RECORD_LOST:
		record->id = take64(&cursor);
		record->lost = take64(&cursor);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		record->type = PERF_RECORD_LOST;
		record->lost = take64(&cursor);
		break;
	default:
		break;
	}
	return !cursor.overrun;
}
