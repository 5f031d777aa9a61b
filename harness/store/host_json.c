#include "store/host_json.h"

#include "store/field.h"

#define LOAD(member)                                                                               \
	{                                                                                          \
#member, &field_amount, offsetof(struct host_load, member)                         \
	}
#define HOST(member, type)                                                                         \
	{                                                                                          \
#member, &(type), offsetof(struct host, member)                                    \
	}

static const struct field load_fields[] = {
	LOAD(elapsed_ns),
	LOAD(total_ticks),
	LOAD(steal_ticks),
	LOAD(busy_ticks),
	LOAD(throttled_periods),
	LOAD(throttled_ns),
	{ 0 },
};

static const struct field_type load_type = { .fields = load_fields };

static const struct field host_fields[] = {
	HOST(cpu_model, field_text),
	HOST(architecture, field_text),
	HOST(cpus_online, field_positive),
	HOST(cpus_allowed, field_positive),
	HOST(memory_bytes, field_amount),
	HOST(kernel, field_text),
	HOST(system, field_text),
	HOST(governor, field_text),
	HOST(frequency_driver, field_text),
	HOST(core_kind, field_text),
	HOST(turbo, field_text),
	HOST(smt, field_text),
	HOST(power_source, field_text),
	HOST(virtualisation, field_text),
	HOST(container, field_text),
	HOST(cpu_limit, field_limit),
	HOST(memory_limit_bytes, field_limit),
	HOST(perf_event_paranoid, field_figure),
	HOST(load, load_type),
	HOST(mixed, field_text),
	{ 0 },
};

json_t *host_to_json(const struct host *host)
{
	return fields_write(host_fields, host);
}

const struct field_type field_host = { .fields = host_fields };
