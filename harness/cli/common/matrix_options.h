// The options of the commands that run a matrix.
#pragma once

#include "cli/common/arguments.h"
#include "model/comparison.h"

#define OPTION_SHARD                                                                               \
	{                                                                                          \
		"shard", 0, "I/N", "Run part I of N of the cases; merge joins the parts", NULL,    \
			false                                                                      \
	}

#define OPTION_HORIZON(section)                                                                    \
	{                                                                                          \
		"horizon", 0, "N|TIME", "How much of each process to time: 200k, 2s (about 0.4s)", \
			section ".horizon", false                                                  \
	}

struct error *matrix_option_shard(const struct arguments *arguments, struct shard *shard);
// The set that --metric lists, and its first; time if there is none.
struct error *matrix_option_metrics(const struct arguments *arguments, enum metric *first,
				    unsigned *metrics);
