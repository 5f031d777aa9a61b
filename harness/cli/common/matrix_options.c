#include "cli/common/matrix_options.h"

struct error *matrix_option_shard(const struct arguments *arguments, struct shard *shard)
{
	const char *text = arguments_value(arguments, "shard");
	return text ? error_wrap(shard_parse(text, shard), "--shard") : NULL;
}

static struct error *parse_metric(const char *name, enum metric *metric)
{
	for (*metric = METRIC_TIME; *metric < METRIC_COUNT; ++*metric)
		if (!g_ascii_strcasecmp(name, metric_names[*metric]))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "--metric: unknown metric \"%s\"", name),
			  "use time, instructions, allocations, bytes or memory");
}

struct error *matrix_option_metrics(const struct arguments *arguments, enum metric *first,
				    unsigned *metrics)
{
	const char *text = arguments_value(arguments, "metric");
	g_auto(GStrv) names = g_strsplit_set(text ? text : "time", ", ", -1);
	*metrics = 0;
	for (char **name = names; *name; name++) {
		enum metric metric;
		if (!**name)
			continue;
		TRY(parse_metric(*name, &metric));
		*first = *metrics ? *first : metric;
		*metrics |= METRIC_BIT(metric);
	}
	return *metrics ? NULL : parse_metric(text, first);
}
