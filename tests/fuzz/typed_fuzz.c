// What people type as a value: quantities, triggers, shards, events and counters.
#include "support.h"

#include "live/monitor/monitor_counter.h"
#include "model/trigger.h"
#include "probe/event.h"

#include <math.h>

static void parse_quantities(const char *text)
{
	uint64_t number, again;
	double share;
	if (fuzz_passes(quantity_parse_count(text, &number))) {
		fuzz_require(number >= 1 && number <= QUANTITY_MOST_COUNT);
		fuzz_require(!quantity_parse_count(quantity_count((double)number).text, &again));
		fuzz_require(again == number);
	}
	if (fuzz_passes(quantity_parse_percent(text, &share)))
		fuzz_require(isfinite(share) && share >= 0 && *quantity_percent(share).text);
	if (fuzz_passes(quantity_parse_duration(text, &number)))
		fuzz_require(number && *quantity_duration((double)number).text);
	if (fuzz_passes(quantity_parse_size(text, &number)))
		fuzz_require(number && *quantity_size((double)number).text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = fuzz_text(data, size);
	parse_quantities(text);
	struct triggers triggers = { 0 };
	if (fuzz_passes(triggers_parse(text, &triggers))) {
		fuzz_require(triggers.count >= 1 && triggers.count <= TRIGGER_MOST);
		for (const struct trigger *at = triggers.items;
		     at < triggers.items + triggers.count; at++)
			fuzz_require(
				at->kind >= TRIGGER_FIGURES ||
				(isfinite(at->limit) && *trigger_format(at->kind, at->limit).text));
	}
	struct shard shard = { 0 };
	if (fuzz_passes(shard_parse(text, &shard)))
		fuzz_require(shard.index >= 1 && shard.index <= shard.count);
	g_autoptr(GArray) events = NULL;
	if (fuzz_passes(event_parse_list(text, &events)))
		fuzz_require(events->len);
	g_autoptr(GPtrArray) columns = g_ptr_array_new();
	if (fuzz_passes(monitor_counter_select(text, columns)))
		fuzz_require(columns->len);
	return 0;
}
