// The events' layouts are those of ClrEtwAll.man in dotnet/runtime.
#include "runtime/dotnet/event_notes.h"

#include "base/text.h"
#include "runtime/dotnet/method_lines.h"

#include <math.h>

#define RESTART_END 3
#define SUSPEND_BEGIN 9
#define ALLOCATION_TICK 10
#define ALLOCATION_SAMPLED 303 // from .NET 10, in place of the tick
#define SUSPEND_FOR_COLLECTION 1
#define SUSPEND_TO_PREPARE 6
#define MEAN_SAMPLING_BYTES 102400.0
#define CHUNK_BYTES 65536

struct reading {
	struct notes_writer *writer;
	struct method_lines *lines;
	uint64_t suspended_ns, suspender;
	bool has_sampled;
};

static void write_allocation(struct notes_writer *writer, const struct nettrace_event *event,
			     const char *type, double bytes)
{
	notes_writer_add(writer, "allocation %lu %lu %.0f %u ", event->time_ns, event->tid, bytes,
			 notes_writer_name(writer, text_intern(type)));
	for (size_t i = 0; i < MIN(event->depth, CODE_NOTES_MOST_FRAMES); i++)
		notes_writer_add(writer, "%s@%lu", i ? "," : "", event->stack[i]);
	notes_writer_end_row(writer);
}

static void take_allocation(struct reading *reading, const struct nettrace_event *event,
			    struct cursor payload)
{
	bool is_tick = event->id == ALLOCATION_TICK;
	take_items(&payload, is_tick ? 10 : 6, 1);
	double bytes = is_tick ? (double)take64(&payload) : 0;
	take64(&payload); // the type's handle
	g_autofree char *type = nettrace_take_text(&payload);
	if (!is_tick) {
		take64(&payload); // the object's address
		// Each byte has the same chance to be the one that is sampled.
		double size = fmax((double)take64(&payload), 1);
		bytes = size / -expm1(-size / MEAN_SAMPLING_BYTES);
	}
	reading->has_sampled |= !is_tick;
	if (event->depth && !payload.overrun && !(is_tick && reading->has_sampled))
		write_allocation(reading->writer, event, type, bytes);
}

static void take_event(const struct nettrace_event *event, void *context)
{
	struct reading *reading = context;
	method_lines_take(reading->lines, event);
	if (strcmp(event->provider, DOTNET_RUNTIME_PROVIDER) != 0)
		return;
	struct cursor payload = cursor_over(event->payload, event->size), rest = payload;
	uint32_t reason = take32(&rest);
	if (event->id == ALLOCATION_TICK || event->id == ALLOCATION_SAMPLED) {
		take_allocation(reading, event, payload);
	} else if (event->id == SUSPEND_BEGIN) {
		bool collects = reason == SUSPEND_FOR_COLLECTION || reason == SUSPEND_TO_PREPARE;
		reading->suspended_ns = collects ? event->time_ns : 0;
		reading->suspender = event->tid;
	} else if (event->id == RESTART_END && reading->suspended_ns) {
		notes_writer_add(reading->writer, "collection %lu %lu %lu", reading->suspended_ns,
				 event->time_ns, reading->suspender);
		notes_writer_end_row(reading->writer);
		reading->suspended_ns = 0;
	}
}

struct error *event_notes_write(struct notes_writer *writer)
{
	g_autofree char *path =
		g_strdup_printf("%s/events-%d.nettrace", writer->left_in, writer->pid);
	SCOPED(file) FILE *file = fopen(path, "re");
	if (!file)
		return NULL;
	SCOPED(method_lines) struct method_lines *lines = method_lines_new();
	struct reading reading = { .writer = writer, .lines = lines };
	SCOPED(nettrace) struct nettrace *reader = nettrace_new(take_event, &reading);
	g_autofree char *chunk = g_malloc(CHUNK_BYTES);
	// The profile stands without them, and its report says that it has no lines.
	SCOPED(error) struct error *unread = NULL;
	for (size_t size; !unread && (size = fread(chunk, 1, CHUNK_BYTES, file));)
		unread = nettrace_feed(reader, chunk, size);
	method_lines_write(lines, writer);
	return NULL;
}
