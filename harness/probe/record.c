#include "probe/record.h"

#include "probe/registers.h"

#include "base/cursor.h"

static void take_thread(struct cursor *cursor, struct record *record)
{
	record->pid = (int32_t)take32(cursor);
	record->tid = (int32_t)take32(cursor);
}

static void take_counts(struct cursor *cursor, uint64_t format, struct sample *sample)
{
	const uint64_t lost_count = 1U << 4; // PERF_FORMAT_LOST, which older headers lack
	size_t times = __builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	size_t words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | lost_count));
	struct counts counts = { .length = 1, .stride = times + words, .id_at = 1 + times };
	if (format & PERF_FORMAT_GROUP) {
		counts = (struct counts){ .length = take64(cursor), .stride = words, .id_at = 1 };
		take_words(cursor, times);
	}
	counts.words = take_items(cursor, counts.length, counts.stride * sizeof(uint64_t));
	if (format & PERF_FORMAT_ID)
		sample->counts = counts;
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
		sample->address = take64(cursor);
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
		take_counts(cursor, attr->read_format, sample);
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
		const uint64_t with_counters = 1U << 19; // PERF_SAMPLE_BRANCH_COUNTERS
		if (attr->branch_sample_type & with_counters)
			take_words(cursor, branches);
	}
	take_user_state(attr, cursor, sample);
	if (type & PERF_SAMPLE_WEIGHT)
		sample->count = take64(cursor);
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
	case RECORD_DEFERRED_CHAIN:
		record->sample.ip = take64(&cursor);
		record->sample.chain_length = take64(&cursor);
		record->sample.chain = take_words(&cursor, record->sample.chain_length);
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		record->other.pid = (int32_t)take32(&cursor);
		record->other.tid = (int32_t)take32(&cursor);
		break;
	default:
		break;
	}
	return !cursor.overrun;
}

uint64_t record_id(const struct perf_event_attr *attr, const struct perf_event_header *header)
{
	const uint64_t *words = (const uint64_t *)(header + 1);
	size_t count = (header->size - sizeof *header) / sizeof *words;
	uint64_t type = attr->sample_type;
	bool is_sample = header->type == PERF_RECORD_SAMPLE;
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) ||
	    (!is_sample && !attr->sample_id_all))
		return 0;
	// A sample's is counted from its start, and any other record's from its end.
	uint64_t nearer =
		is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
			  : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	size_t at = type & PERF_SAMPLE_IDENTIFIER ? 0 : __builtin_popcountll(type & nearer);
	if (at >= count)
		return 0;
	return words[is_sample ? at : count - 1 - at];
}

uint64_t sample_register(const struct sample *sample, int number, uint64_t missing)
{
	static const uint8_t perf_numbers[REGISTER_COUNT] = REGISTER_PERF_NUMBERS;
	uint64_t bit = 1ULL << perf_numbers[number];
	return sample->register_mask & bit
		       ? sample->registers[__builtin_popcountll(sample->register_mask & (bit - 1))]
		       : missing;
}
