#include "probe/event.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

#define USUAL_EVENTS                                                                               \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses,"  \
	"cache-references,cache-misses"

// Since Linux 5.13, the upper half of a generic event's config picks the PMU.
#define PMU_TYPE_SHIFT 32

#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config
#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define CACHE(cache, operation, result)                                                            \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                                          \
				    PERF_COUNT_HW_CACHE_OP_##operation << 8 |                      \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

// Where two names mean one event, reports use the first.
static const struct event known[] = {
	{ "task-clock", SOFTWARE(TASK_CLOCK) },
	{ "cpu-clock", SOFTWARE(CPU_CLOCK) },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "page-faults", SOFTWARE(PAGE_FAULTS) },
	{ "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "cycles", HARDWARE(CPU_CYCLES) },
	{ "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", HARDWARE(INSTRUCTIONS) },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", HARDWARE(BRANCH_MISSES) },
	{ "cache-references", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", HARDWARE(CACHE_MISSES) },
	{ "bus-cycles", HARDWARE(BUS_CYCLES) },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES) },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "L1-dcache-loads", CACHE(L1D, READ, ACCESS) },
	{ "L1-dcache-load-misses", CACHE(L1D, READ, MISS) },
	{ "L1-dcache-stores", CACHE(L1D, WRITE, ACCESS) },
	{ "L1-icache-loads", CACHE(L1I, READ, ACCESS) },
	{ "L1-icache-load-misses", CACHE(L1I, READ, MISS) },
	{ "LLC-loads", CACHE(LL, READ, ACCESS) },
	{ "LLC-load-misses", CACHE(LL, READ, MISS) },
	{ "LLC-stores", CACHE(LL, WRITE, ACCESS) },
	{ "LLC-store-misses", CACHE(LL, WRITE, MISS) },
	{ "dTLB-loads", CACHE(DTLB, READ, ACCESS) },
	{ "dTLB-load-misses", CACHE(DTLB, READ, MISS) },
	{ "iTLB-loads", CACHE(ITLB, READ, ACCESS) },
	{ "iTLB-load-misses", CACHE(ITLB, READ, MISS) },
};

const char *event_known_name(size_t index)
{
	return index < G_N_ELEMENTS(known) ? known[index].name : NULL;
}

const char *event_name(const struct perf_event_attr *attr)
{
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint64_t config = generic ? (uint32_t)attr->config : attr->config;
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (known[i].type == attr->type && known[i].config == config)
			return text_intern(known[i].name);
	g_autofree char *name = attr->type == PERF_TYPE_RAW
					? g_strdup_printf("r%lx", config)
					: g_strdup_printf("event-%u-%lx", attr->type, config);
	return text_intern(name);
}

static struct error *parse_one(const char *name, struct perf_event_attr *attr)
{
	const char *names[G_N_ELEMENTS(known) + 1] = { 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		names[i] = known[i].name;
		*attr = (struct perf_event_attr){ .type = known[i].type,
						  .config = known[i].config };
		if (!g_ascii_strcasecmp(name, known[i].name))
			return NULL;
	}
	guint64 code;
	if (name[0] == 'r' &&
	    g_ascii_string_to_unsigned(name + 1, 16, 0, G_MAXUINT64, &code, NULL)) {
		*attr = (struct perf_event_attr){ .type = PERF_TYPE_RAW, .config = code };
		return NULL;
	}
	struct error *err = error_new(FAULT_INPUT, "unknown event \"%s\"", name);
	const char *nearest = text_nearest(name, names, G_N_ELEMENTS(known));
	if (nearest)
		return error_hint(err, "did you mean \"%s\"?", nearest);
	g_autofree char *all = g_strjoinv(", ", (char **)names);
	return error_hint(err, "use a raw code such as r00c0, or one of: %s", all);
}

struct error *event_parse_list(const char *names, GArray **events)
{
	g_autofree char *all = g_strconcat("task-clock,", names ? names : USUAL_EVENTS, NULL);
	g_auto(GStrv) words = g_strsplit_set(all, ", ", -1);
	g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct event));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (char **word = words; *word; word++) {
		if (!**word)
			continue;
		struct perf_event_attr attr;
		TRY(parse_one(*word, &attr));
		struct event event = { event_name(&attr), attr.type, attr.config };
		if (g_hash_table_add(seen, (void *)event.name))
			g_array_append_val(list, event);
	}
	*events = g_steal_pointer(&list);
	return NULL;
}

// The type numbers of the PMUs of CPU cores, which are those that list their own `cpus`.
static GArray *core_pmu_types(const char *root)
{
	GArray *types = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autofree char *devices = g_strconcat(root, "/sys/bus/event_source/devices", NULL);
	g_autoptr(GPtrArray) names = folder_list(devices);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *cpus = file_peek("%s/%s/cpus", devices, (char *)names->pdata[i]);
		g_autofree char *text = file_peek("%s/%s/type", devices, (char *)names->pdata[i]);
		if (cpus && *cpus && text) {
			uint32_t type = strtoul(text, NULL, 10);
			g_array_append_val(types, type);
		}
	}
	return types;
}

GArray *event_attrs(const char *root, const struct event *event)
{
	GArray *attrs = g_array_new(FALSE, FALSE, sizeof(struct perf_event_attr));
	struct perf_event_attr plain = { .type = event->type, .config = event->config };
	g_autoptr(GArray) pmus = event->type == PERF_TYPE_SOFTWARE ? NULL : core_pmu_types(root);
	if (!pmus || pmus->len < 2)
		return g_array_append_val(attrs, plain);

	for (guint i = 0; i < pmus->len; i++) {
		struct perf_event_attr attr = plain;
		uint32_t pmu = g_array_index(pmus, uint32_t, i);
		if (attr.type == PERF_TYPE_RAW)
			attr.type = pmu;
		else
			attr.config |= (uint64_t)pmu << PMU_TYPE_SHIFT;
		g_array_append_val(attrs, attr);
	}
	return attrs;
}
