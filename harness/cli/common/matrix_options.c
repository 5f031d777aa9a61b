#include "cli/common/matrix_options.h"

struct error *matrix_option_shard(const struct arguments *arguments, struct shard *shard)
{
	const char *text = arguments_value(arguments, "shard");
	return text ? error_wrap(shard_parse(text, shard), "--shard") : NULL;
}

struct error *matrix_option_metric(const struct arguments *arguments, enum metric *metric)
{
	const char *text = arguments_value(arguments, "metric");
	for (*metric = METRIC_TIME; *metric < METRIC_COUNT; ++*metric)
		if (!text || !g_ascii_strcasecmp(text, metric_names[*metric]))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "--metric: unknown metric \"%s\"", text),
			  "use time, instructions, allocations or bytes");
}
