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

static json_t *write_load(const void *load)
{
	return fields_write(load_fields, load);
}

static struct error *read_load(const json_t *value, void *load)
{
	return fields_read(load_fields, value, load);
}

static const struct field_type load_type = { write_load, read_load };

static const struct field host_fields[] = {
	HOST(cpu_model, field_text),
	HOST(architecture, field_text),
	HOST(cpus_online, field_cpus),
	HOST(cpus_allowed, field_cpus),
	HOST(memory_bytes, field_amount),
	HOST(kernel, field_text),
	HOST(system, field_text),
	HOST(governor, field_text),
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

struct error *host_from_json(const json_t *object, struct host *host)
{
	*host = host_unknown();
	return fields_read(host_fields, object, host);
}

static json_t *write_host(const void *host)
{
	return host_to_json(host);
}

static struct error *read_host(const json_t *object, void *host)
{
	return host_from_json(object, host);
}

const struct field_type field_host = { write_host, read_host };
