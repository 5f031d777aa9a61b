// The layout of a perf.data file (tools/perf/Documentation/perf.data-file-format.txt in Linux).
#pragma once

#include <stdint.h>

#define PERF_FILE_MAGIC "PERFILE2"
#define PERF_FILE_MAGIC_SWAPPED "2ELIFREP"
// What perf writes to a pipe has only the magic and the size. The rest comes as records.
#define PERF_PIPE_HEADER_BYTES 16
#define PERF_MOST_RECORD_BYTES (UINT16_MAX + 1)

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
	PERF_FEATURE_BUILD_ID = 2,
	PERF_FEATURE_OSRELEASE = 4,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_NRCPUS = 7,
	PERF_FEATURE_CPUDESC = 8,
	PERF_FEATURE_TOTAL_MEM = 10,
	PERF_FEATURE_EVENT_DESC = 12,
	PERF_FEATURE_DIR_FORMAT = 24,
};

// Records that perf adds to the kernel's.
enum {
	PERF_FILE_FIRST_OWN_RECORD = 64,
	PERF_FILE_ATTR = 64,
	PERF_FILE_TRACING_DATA = 66,
	PERF_FILE_BUILD_ID = 67,
	PERF_FILE_FINISHED_ROUND = 68,
	PERF_FILE_AUXTRACE = 71,
	PERF_FILE_FEATURE = 80,
	PERF_FILE_COMPRESSED = 81,
	PERF_FILE_COMPRESSED2 = 83,
};

// Flags in a record's `misc`.
enum {
	PERF_FILE_BUILD_ID_HAS_SIZE = 1 << 15,
	PERF_FILE_LOST_BY_FILTER = 1 << 15,
};
