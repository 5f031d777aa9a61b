// The samples of a .nettrace, from `record --nettrace` or dotnet-trace. The events' layouts are
// those of ClrEtwAll.man in dotnet/runtime.
#include "base/index.h"
#include "base/interrupt.h"
#include "base/span.h"
#include "base/text.h"
#include "runtime/dotnet/nettrace.h"
#include "runtime/method_name.h"
#include "store/foreign/reading.h"

// In both providers, as they are loaded and in the rundown.
#define METHOD_LOAD 143
#define METHOD_END 144
#define MODULE_LOAD 152
#define MODULE_END 154
#define IN_MANAGED_CODE 2
#define CHUNK_BYTES (1 << 20)

struct net_method {
	struct span span;
	uint64_t module;
	const char *type, *name, *signature;
	uint32_t frame; // plus 1, once it has one
};

struct net_trace {
	struct reading *reading;
	GArray *methods, *stack;
	GHashTable *modules; // id -> its name, interned
	struct error *err;
};

static const char *take_interned(struct cursor *cursor)
{
	g_autofree char *text = nettrace_take_text(cursor);
	return text_intern(text);
}

static void take_names(const struct nettrace_event *event, void *context)
{
	struct net_trace *trace = context;
	struct cursor payload = cursor_over(event->payload, event->size);
	if (strcmp(event->provider, DOTNET_RUNTIME_PROVIDER) != 0 &&
	    strcmp(event->provider, DOTNET_RUNDOWN_PROVIDER) != 0)
		return;
	uint64_t id = take64(&payload);
	if (event->id == METHOD_LOAD || event->id == METHOD_END) {
		struct net_method method = { .module = take64(&payload) };
		method.span.start = take64(&payload);
		method.span.end = method.span.start + take32(&payload);
		take64(&payload); // its token and its flags
		method.type = take_interned(&payload);
		method.name = take_interned(&payload);
		method.signature = take_interned(&payload);
		g_array_append_val(trace->methods, method);
	} else if (event->id >= MODULE_LOAD && event->id <= MODULE_END) {
		take_items(&payload, 2, 8);
		g_autofree char *path = g_strdelimit(nettrace_take_text(&payload), "\\", '/');
		if (g_str_has_suffix(path, ".dll"))
			*strrchr(path, '.') = '\0';
		if (strchr(path, '/'))
			g_hash_table_insert(trace->modules, GSIZE_TO_POINTER(id),
					    (void *)text_intern(strrchr(path, '/') + 1));
	}
}

// Spelled as a perf map would have it, so that both give a method one name.
static uint32_t frame_at(struct net_trace *trace, uint64_t address)
{
	struct net_method *method = span_find(trace->methods, address, NULL);
	if (!method)
		return reading_frame(trace->reading, NULL, "[generated]", (struct frame){ 0 });
	if (!method->frame) {
		const char *module =
			g_hash_table_lookup(trace->modules, GSIZE_TO_POINTER(method->module));
		g_autofree char *raw =
			g_strdup_printf("void [%s] %s::%s%s", module ?: "unknown", method->type,
					method->name, strchr(method->signature, '(') ?: "()");
		method->frame = 1 + reading_frame(trace->reading, method_name_parse(raw).name,
						  module, (struct frame){ 0 });
	}
	return method->frame - 1;
}

// The runtime samples every managed thread, whether it runs or waits.
static void take_sample(const struct nettrace_event *event, void *context)
{
	struct net_trace *trace = context;
	if (trace->err || strcmp(event->provider, DOTNET_SAMPLE_PROVIDER) != 0)
		return;
	g_array_set_size(trace->stack, event->depth);
	for (size_t i = 0; i < event->depth; i++)
		g_array_index(trace->stack, uint32_t, event->depth - 1 - i) =
			frame_at(trace, event->stack[i] - (i > 0));
	struct cursor payload = cursor_over(event->payload, event->size);
	if (take32(&payload) != IN_MANAGED_CODE) {
		uint32_t outside = reading_frame(trace->reading, "[waiting, or in native code]",
						 NULL, (struct frame){ 0 });
		g_array_append_val(trace->stack, outside);
	}
	struct thread thread = { .tid = (int32_t)event->tid, .name = "thread" };
	struct tally tally = { .thread = profile_add_thread(trace->reading->profile, thread),
			       .samples = 1,
			       .weight = 1 };
	trace->err = reading_stack(trace->reading, trace->stack, &tally.node);
	trace->err = trace->err ?: reading_add(trace->reading, tally);
}

static struct error *feed_all(struct net_trace *trace, nettrace_sink *sink, const char *bytes,
			      size_t size)
{
	SCOPED(nettrace) struct nettrace *reader = nettrace_new(sink, trace);
	for (size_t at = 0; at < size; at += CHUNK_BYTES) {
		TRY(interrupt_check());
		TRY(nettrace_feed(reader, bytes + at, MIN(size - at, CHUNK_BYTES)));
	}
	return nettrace_has_ended(reader)
		       ? NULL
		       : error_new(FAULT_INPUT,
				   "the file was cut short, and its method names come last");
}

struct error *nettrace_file_read(struct reading *reading, const void *bytes, size_t size)
{
	if (!reading_takes_event(reading, SAMPLING_NETTRACE))
		return NULL;
	g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(struct net_method));
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GHashTable) modules = g_hash_table_new(index_hash_word, NULL);
	struct net_trace trace = { reading, methods, stack, modules, NULL };
	error_free(feed_all(&trace, take_names, bytes, size));
	span_sort(methods);
	SCOPED(error) struct error *unread = feed_all(&trace, take_sample, bytes, size);
	TRY(trace.err ?: interrupt_check());
	if (unread && !reading->profile->samples) {
		unread->fault = FAULT_INPUT;
		return g_steal_pointer(&unread);
	}
	reading->sampling->partial = unread ? text_intern(unread->message) : NULL;
	return reading->profile->samples
		       ? NULL
		       : error_hint(error_new(FAULT_INPUT,
					      "this .NET trace has events, but no samples"),
				    "record it with --nettrace, or with dotnet-trace's default "
				    "profile; PerfView opens the rest");
}
