#include "cli/common/compare_options.h"

struct compare_request compare_options_request(const struct arguments *arguments,
					       const struct settings *settings, char **overrides)
{
	return (struct compare_request){
		.settings = settings,
		.is_threshold_typed = arguments_value(arguments, "threshold") != NULL,
		.is_horizon_typed = arguments_value(arguments, "horizon") != NULL,
		.is_schedule_typed = arguments_value(arguments, "schedule") != NULL,
		.is_changed_only = arguments_value(arguments, "changed-only") != NULL,
		.conditions = arguments_values(arguments, "where"),
		.overrides = (const char *const *)overrides,
		.accepted = arguments_values(arguments, "accept"),
	};
}

struct error *compare_options_overlay(const struct arguments *arguments, char ***overlay)
{
	if (!arguments_value(arguments, "current-benchmarks"))
		return NULL;
	return error_wrap(side_current_benchmarks(overlay), "--current-benchmarks");
}
