// The layout of a perf.data file (tools/perf/Documentation/perf.data-file-format.txt in Linux).
#pragma once

#include <stdint.h>

#define PERF_FILE_MAGIC "PERFILE2"

struct perf_file_section {
	uint64_t offset, size;
};

struct perf_file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size; // of a perf_event_attr and the section of its ids
	struct perf_file_section attrs, data, unused;
	uint64_t features[4]; // each bit has a section, in a table that follows the data
};

enum perf_file_feature {
	PERF_FEATURE_OSRELEASE = 4,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_NRCPUS = 7,
	PERF_FEATURE_EVENT_DESC = 12,
};

// Records that perf adds to the kernel's.
enum {
	PERF_FILE_FIRST_OWN_RECORD = 64,
	PERF_FILE_FINISHED_ROUND = 68,
};
