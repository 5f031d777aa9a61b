#include "model/host.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define MEMBER(type, host, offset) (*(type *)((char *)(host) + (offset)))

// Those with a name decide whether two times may be compared.
static const struct {
	size_t offset;
	const char *name;
} texts[] = {
	{ offsetof(struct host, cpu_model), "CPU" },
	{ offsetof(struct host, architecture), "architecture" },
	{ offsetof(struct host, governor), "governor" },
	{ offsetof(struct host, turbo), "turbo" },
	{ offsetof(struct host, power_source), "power source" },
	{ offsetof(struct host, core_kind), NULL },
	{ offsetof(struct host, frequency_driver), NULL },
	{ offsetof(struct host, kernel), NULL },
	{ offsetof(struct host, system), NULL },
	{ offsetof(struct host, smt), NULL },
	{ offsetof(struct host, virtualisation), NULL },
	{ offsetof(struct host, container), NULL },
};

static const size_t figures[] = {
	offsetof(struct host, memory_bytes),
	offsetof(struct host, cpu_limit),
	offsetof(struct host, memory_limit_bytes),
	offsetof(struct host, perf_event_paranoid),
};

struct host host_unknown(void)
{
	return (struct host){
		.memory_bytes = NAN,
		.cpu_limit = NAN,
		.memory_limit_bytes = NAN,
		.perf_event_paranoid = NAN,
		.load = { NAN, NAN, NAN, NAN, NAN, NAN },
	};
}

const char *host_difference(const struct host *one, const struct host *other)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (one->mixed || other->mixed) {
		g_string_printf(text, "shards ran on different kinds of host: %s",
				one->mixed ? one->mixed : other->mixed);
		return text_intern(text->str);
	}
	// Results of earlier versions do not have it.
	if (one->core_kind && other->core_kind && one->core_kind != other->core_kind)
		g_string_printf(text, "%s cores against %s", one->core_kind, other->core_kind);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		const char *left = MEMBER(const char *, one, texts[i].offset);
		const char *right = MEMBER(const char *, other, texts[i].offset);
		if (texts[i].name && g_strcmp0(left, right) != 0)
			g_string_append_printf(text, "%s%s %s against %s", text->len ? "; " : "",
					       texts[i].name, left ? left : "unknown",
					       right ? right : "unknown");
	}
	return text->len ? text_intern(text->str) : NULL;
}

void host_join(struct host *host, const struct host *other)
{
	if (!host->mixed)
		host->mixed = other->mixed ? other->mixed : host_difference(host, other);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (g_strcmp0(MEMBER(const char *, host, texts[i].offset),
			      MEMBER(const char *, other, texts[i].offset)) != 0)
			MEMBER(const char *, host, texts[i].offset) = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		if (MEMBER(double, host, figures[i]) != MEMBER(double, other, figures[i]))
			MEMBER(double, host, figures[i]) = NAN;
	if (host->cpus_online != other->cpus_online)
		host->cpus_online = 0;
	if (host->cpus_allowed != other->cpus_allowed)
		host->cpus_allowed = 0;

	host->load.elapsed_ns += other->load.elapsed_ns;
	host->load.total_ticks += other->load.total_ticks;
	host->load.steal_ticks += other->load.steal_ticks;
	host->load.busy_ticks += other->load.busy_ticks;
	host->load.throttled_periods += other->load.throttled_periods;
	host->load.throttled_ns += other->load.throttled_ns;
}

bool host_saves_power(const struct host *host)
{
	return !g_strcmp0(host->governor, "powersave") &&
	       g_strcmp0(host->frequency_driver, "intel_pstate") != 0 &&
	       g_strcmp0(host->frequency_driver, "amd-pstate-epp") != 0;
}
