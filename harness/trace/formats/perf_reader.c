#include "trace/formats/perf_reader.h"

#include "base/index.h"
#include "base/interrupt.h"
#include "trace/formats/perf_file.h"

// Two rounds of a machine with about a hundred CPUs. Beyond it, the older half is let go early.
#define MOST_HELD_BYTES (96 << 20)
// Sums stay below this, so that they neither wrap nor turn negative in JSON.
#define MOST_COUNTED ((uint64_t)INT64_MAX)

struct held {
	struct record record; // points into `encoded`, or into the file
	size_t size;
	uint64_t encoded[];
};

struct perf_reader {
	struct perf_file *file;
	const struct perf_header *header;
	bool is_drained;

	// Perf empties each CPU's ring in turn, and calls that a round. What is read after a round
	// may be older than its records, but not than those of the round before.
	GPtrArray *held;
	guint given, ready; // how many at its start have been given out, and may be
	size_t held_bytes;
	bool is_unsorted;
	uint64_t latest_ns, settled_ns;

	uint64_t lost_told; // by the kernel, and not yet set against perf's own totals
	uint64_t counted;   // the periods and losses that have been given out

	struct record reading; // a sample whose counts are being given out
	struct index *counter_numbers;
	GArray *totals; // of uint64_t
};

struct error *perf_reader_open(const char *path, struct perf_reader **out)
{
	struct perf_file *file = NULL;
	TRY(perf_file_open(path, &file));
	*out = g_new(struct perf_reader, 1);
	**out = (struct perf_reader){
		.file = file,
		.header = perf_file_header(file),
		.held = g_ptr_array_new_with_free_func(g_free),
		.counter_numbers = index_new(),
		.totals = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
	};
	return NULL;
}

void perf_reader_close(struct perf_reader *reader)
{
	if (!reader)
		return;
	perf_file_close(reader->file);
	g_ptr_array_unref(reader->held);
	index_free(reader->counter_numbers);
	g_array_unref(reader->totals);
	g_free(reader);
}

const struct perf_header *perf_reader_header(const struct perf_reader *reader)
{
	return reader->header;
}

const char *perf_reader_partial(const struct perf_reader *reader)
{
	return perf_file_partial(reader->file);
}

static bool decode(const struct perf_header *header, const struct perf_event_header *encoded,
		   struct record *record)
{
	*record = (struct record){ 0 };
	uint32_t event = 0;
	uint64_t id = header->events->len > 1
			      ? record_id(&perf_header_event(header, 0)->attr, encoded)
			      : 0;
	// The records that perf makes up belong to no event.
	if (id && !perf_header_find(header, id, &event) && encoded->type == PERF_RECORD_SAMPLE)
		return false;
	if (!encoded->type ||
	    !record_decode(&perf_header_event(header, event)->attr, encoded, record))
		return false;
	record->event = event;
	if (record->type == PERF_RECORD_MMAP2)
		perf_header_identify(header, &record->mapping);
	return true;
}

// Perf ends with each event's total of lost samples, most of which the kernel has told of.
static void discount_lost(struct perf_reader *reader, uint32_t type, struct record *record)
{
	if (type == PERF_RECORD_LOST) {
		reader->lost_told += record->lost;
	} else if (record->misc & PERF_FILE_LOST_BY_FILTER) {
		record->lost = 0;
	} else if (!record->time_ns) {
		uint64_t repeated = MIN(record->lost, reader->lost_told);
		reader->lost_told -= repeated;
		record->lost -= repeated;
	}
}

static void hold(struct perf_reader *reader, const struct perf_event_header *encoded)
{
	size_t copied = perf_file_keeps(reader->file, encoded) ? 0 : encoded->size;
	struct held *held = g_malloc(sizeof *held + copied);
	held->size = sizeof *held + encoded->size;
	if (copied)
		encoded = memcpy(held->encoded, encoded, copied);
	if (!decode(reader->header, encoded, &held->record)) {
		g_free(held);
		perf_file_abandon(reader->file);
		return;
	}
	if (held->record.type == PERF_RECORD_LOST)
		discount_lost(reader, encoded->type, &held->record);
	reader->is_unsorted |= held->record.time_ns < reader->latest_ns;
	reader->latest_ns = MAX(reader->latest_ns, held->record.time_ns);
	reader->held_bytes += held->size;
	g_ptr_array_add(reader->held, held);
}

static struct held *held_at(const struct perf_reader *reader, guint position)
{
	return reader->held->pdata[position];
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = (*(struct held *const *)left)->record.time_ns,
		 b = (*(struct held *const *)right)->record.time_ns;
	return (a > b) - (a < b);
}

// The sort is stable, so records with no time keep their order.
static void release(struct perf_reader *reader, uint64_t until_ns, size_t most_kept)
{
	if (reader->is_unsorted)
		g_ptr_array_sort(reader->held, compare_times);
	reader->is_unsorted = false;
	while (reader->ready < reader->held->len &&
	       (held_at(reader, reader->ready)->record.time_ns <= until_ns ||
		reader->held_bytes > most_kept))
		reader->held_bytes -= held_at(reader, reader->ready++)->size;
}

static struct error *read_on(struct perf_reader *reader)
{
	g_ptr_array_remove_range(reader->held, 0, reader->given);
	reader->given = reader->ready = 0;
	for (guint fresh = 0; !reader->ready && !reader->is_drained;) {
		TRY(interrupt_check());
		const struct perf_event_header *encoded = perf_file_next(reader->file);
		if (!encoded) {
			reader->is_drained = true;
			release(reader, UINT64_MAX, 0);
		} else if (encoded->type == PERF_FILE_FINISHED_ROUND) {
			// Sorting a long queue for a few new records would take quadratic time.
			if (fresh > reader->held->len / 4)
				release(reader, reader->settled_ns, SIZE_MAX);
			reader->settled_ns = reader->latest_ns;
		} else if (encoded->type < PERF_FILE_FIRST_OWN_RECORD) {
			hold(reader, encoded);
			fresh++;
			if (reader->held_bytes > MOST_HELD_BYTES)
				release(reader, 0, MOST_HELD_BYTES / 2);
		}
	}
	return NULL;
}

static bool next_count(struct perf_reader *reader, struct record *record)
{
	struct counts *counts = &reader->reading.sample.counts;
	while (counts->length) {
		uint64_t total = counts->words[0], id = counts->words[counts->id_at];
		counts->words += counts->stride;
		counts->length--;
		*record = reader->reading;
		if (!perf_header_find(reader->header, id, &record->event))
			continue;
		// The threads that inherit an event share its id, but not its total.
		bool is_inherited = perf_header_event(reader->header, record->event)->attr.inherit;
		struct index_key key = { id, is_inherited ? (uint32_t)record->tid : 0, 0 };
		uint32_t number;
		if (index_add(reader->counter_numbers, key, &number))
			g_array_set_size(reader->totals, number + 1);
		uint64_t *before = &g_array_index(reader->totals, uint64_t, number);
		record->id = id;
		record->sample.period = total >= *before ? total - *before : total;
		record->sample.counts = (struct counts){ 0 };
		*before = total;
		if (record->sample.period)
			return true;
	}
	return false;
}

static struct error *next_record(struct perf_reader *reader, struct record *record)
{
	while (!next_count(reader, record)) {
		if (reader->given == reader->ready)
			TRY(read_on(reader));
		if (reader->given == reader->ready) {
			record->type = 0;
			break;
		}
		*record = held_at(reader, reader->given++)->record;
		if (record->type != PERF_RECORD_SAMPLE || !record->sample.counts.length)
			break;
		reader->reading = *record;
	}
	return NULL;
}

struct error *perf_reader_next(struct perf_reader *reader, struct record *record)
{
	for (;;) {
		TRY(next_record(reader, record));
		uint64_t count = record->type == PERF_RECORD_LOST ? record->lost : 0;
		if (record->type == PERF_RECORD_SAMPLE)
			count = record->sample.period;
		if (count <= MOST_COUNTED - reader->counted) {
			reader->counted += count;
			return NULL;
		}
		perf_file_note_partial(reader->file, "records whose counts would add up to more "
						     "than 2^63 are left out");
	}
}
