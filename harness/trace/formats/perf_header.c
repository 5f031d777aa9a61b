#include "trace/formats/perf_header.h"

#include "base/index.h"
#include "base/text.h"
#include "probe/event.h"
#include "trace/symbols/module_set.h"

#define MOST_IDS (1 << 22)

struct perf_header *perf_header_new(void)
{
	struct perf_header *header = g_new(struct perf_header, 1);
	*header = (struct perf_header){
		.events = g_array_new(FALSE, FALSE, sizeof(struct recorded_event)),
		.host = host_unknown(),
		.by_id = g_hash_table_new(index_hash_word, NULL),
		.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						   (GDestroyNotify)g_bytes_unref),
	};
	return header;
}

void perf_header_free(struct perf_header *header)
{
	g_array_unref(header->events);
	g_hash_table_unref(header->by_id);
	g_hash_table_unref(header->build_ids);
	g_free(header);
}

bool perf_header_add_event(struct perf_header *header, struct cursor attr, struct cursor ids)
{
	if (cursor_left(&attr) < PERF_ATTR_SIZE_VER0 || header->events->len == PERF_MOST_EVENTS ||
	    g_hash_table_size(header->by_id) + cursor_left(&ids) / sizeof(uint64_t) > MOST_IDS)
		return false;
	struct recorded_event event = { 0 };
	take_into(&attr, &event.attr, MIN(cursor_left(&attr), sizeof event.attr));
	event.name = event_name(&event.attr);
	event.is_dummy =
		event.attr.type == PERF_TYPE_SOFTWARE && event.attr.config == PERF_COUNT_SW_DUMMY;
	g_array_append_val(header->events, event);
	while (cursor_left(&ids) >= sizeof(uint64_t))
		g_hash_table_insert(header->by_id, GSIZE_TO_POINTER(take64(&ids)),
				    GUINT_TO_POINTER(header->events->len));
	return true;
}

// Interned; NULL if it is empty.
static const char *take_sized_text(struct cursor *bytes)
{
	uint32_t size = take32(bytes);
	const char *start = take_items(bytes, size, 1);
	if (!start || !size || !*start)
		return NULL;
	g_autofree char *text = g_strndup(start, size);
	g_autofree char *printable = text_printable(text);
	return text_intern(printable);
}

char *perf_header_without_core_pmu(const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", 3);
	if (!g_str_has_prefix(name, "cpu_") || g_strv_length(parts) != 3)
		return g_strdup(name);
	return g_strconcat(parts[1], *parts[2] ? ":" : "", parts[2], NULL);
}

static void take_event_names(struct perf_header *header, struct cursor *bytes)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	uint32_t count = take32(bytes), attr_size = take32(bytes);
	for (guint i = 0; i < MIN(count, header->events->len) && !bytes->overrun; i++) {
		take_items(bytes, attr_size, 1);
		uint32_t ids = take32(bytes);
		const char *given = take_sized_text(bytes);
		take_items(bytes, ids, sizeof(uint64_t));
		if (!given)
			continue;
		struct recorded_event *event =
			&g_array_index(header->events, struct recorded_event, i);
		g_autofree char *name = perf_header_without_core_pmu(given);
		// An event that was asked for twice must not count double.
		bool is_new = g_hash_table_add(seen, g_strdup_printf("%u %llu %s", event->attr.type,
								     event->attr.config, given));
		g_autofree char *numbered = g_strdup_printf("%s#%u", name, i + 1);
		event->name = text_intern(is_new ? name : numbered);
	}
}

static bool take_build_id(struct perf_header *header, struct cursor *bytes)
{
	struct perf_event_header start = { 0 };
	take_into(bytes, &start, sizeof start);
	const void *rest =
		start.size < sizeof start ? NULL : take_items(bytes, start.size - sizeof start, 1);
	if (!rest)
		return false;
	struct cursor entry = cursor_over(rest, start.size - sizeof start);
	take32(&entry); // the machine
	const uint8_t *id = take_items(&entry, 1, BUILD_ID_MOST_BYTES + 4);
	const char *path = take_text(&entry);
	if (entry.overrun)
		return false;

	// Before perf wrote the size, it padded a 16-byte id with zeros.
	size_t size = memcmp(id + 16, "\0\0\0", 4) != 0 ? BUILD_ID_MOST_BYTES : 16;
	if (start.misc & PERF_FILE_BUILD_ID_HAS_SIZE)
		size = MIN(id[BUILD_ID_MOST_BYTES], BUILD_ID_MOST_BYTES);
	if (size && (start.misc & PERF_RECORD_MISC_CPUMODE_MASK) < PERF_RECORD_MISC_HYPERVISOR)
		g_hash_table_insert(header->build_ids, g_strdup(path), g_bytes_new(id, size));
	return true;
}

bool perf_header_add_feature(struct perf_header *header, uint64_t feature, struct cursor bytes)
{
	struct host *host = &header->host;
	switch (feature) {
	case PERF_FEATURE_BUILD_ID:
		while (cursor_left(&bytes))
			if (!take_build_id(header, &bytes))
				return false;
		break;
	case PERF_FEATURE_OSRELEASE:
		host->kernel = take_sized_text(&bytes);
		break;
	case PERF_FEATURE_ARCH:
		host->architecture = take_sized_text(&bytes);
		break;
	case PERF_FEATURE_NRCPUS:
		take32(&bytes); // those that could be online
		host->cpus_online = (int)(take32(&bytes) & INT32_MAX);
		break;
	case PERF_FEATURE_CPUDESC:
		host->cpu_model = take_sized_text(&bytes);
		break;
	case PERF_FEATURE_TOTAL_MEM:
		if (cursor_left(&bytes) >= sizeof(uint64_t))
			host->memory_bytes = (double)take64(&bytes) * 1024;
		break;
	case PERF_FEATURE_EVENT_DESC:
		take_event_names(header, &bytes);
		break;
	default:
		break;
	}
	return !bytes.overrun;
}

bool perf_header_find(const struct perf_header *header, uint64_t id, uint32_t *event)
{
	guint found = GPOINTER_TO_UINT(g_hash_table_lookup(header->by_id, GSIZE_TO_POINTER(id)));
	if (found)
		*event = found - 1;
	return found;
}

void perf_header_identify(const struct perf_header *header, struct mapping_record *mapping)
{
	bool is_kernel = g_str_has_prefix(mapping->path, KERNEL_MAPPING);
	GBytes *id =
		g_hash_table_lookup(header->build_ids, is_kernel ? KERNEL_MAPPING : mapping->path);
	if (!id || mapping->build_id_size)
		return;
	const void *bytes = g_bytes_get_data(id, &mapping->build_id_size);
	memcpy(mapping->build_id, bytes, mapping->build_id_size);
	// The same build will do, whatever its inode is now.
	mapping->inode = 0;
}

const struct recorded_event *perf_header_named(const struct perf_header *header, const char *name)
{
	for (guint i = 0; i < header->events->len; i++)
		if (perf_header_event(header, i)->name == name)
			return perf_header_event(header, i);
	return perf_header_event(header, 0);
}

enum profile_kind perf_header_kind(const char *event)
{
	for (enum profile_kind kind = 0; kind < PROFILE_KINDS; kind++)
		if (!g_strcmp0(event, profile_kind_names[kind]))
			return kind;
	return PROFILE_CPU;
}
