// Settings. A flag beats HOT_PATH_<SECTION>_<KEY>, which beats hot-path.ini.
#pragma once

#include "base/error.h"
#include "model/horizon.h"
#include "model/profile.h"
#include "model/trigger.h"

#include <stdint.h>

enum {
	CAPTURE_TRACE = 1,
	CAPTURE_DUMP = 2,
};

struct watch_settings {
	struct triggers when;
	uint64_t for_ns, before_ns, after_ns;
	uint64_t skip, count;
	uint64_t buffer_bytes, frequency_hz, stack_size;
	unsigned capture;			    // CAPTURE_*
	const char *match, *pid, *output, *runtime; // each may be NULL
};

// Strings are interned (text_intern), so the struct copies freely.
struct settings {
	struct {
		const char *default_scenario; // or NULL
		const char *benchmark_files;  // git pathspecs with commas between, or NULL
		uint64_t lua_timeout_ns;      // for loading the scenario files, and for each input
	} project;
	struct {
		uint64_t timeout_ns; // for set-up, and for a batch beyond what it should take
	} run;
	struct {
		enum sample_clock clock;
		uint64_t frequency_hz; // 0 for auto
		uint64_t stack_size;   // bytes copied with each sample
		const char *events;    // separated by commas; NULL for the usual ones
	} profile;
	struct {
		uint64_t budget_ns; // for a case; 0 for auto
		struct horizon horizon;
	} bench;
	struct {
		double threshold; // a share
		uint64_t budget_ns;
		struct horizon horizon;
		enum schedule schedule;
		uint64_t time_limit_ns, jobs; // 0 for none, and for auto
	} compare;
	struct watch_settings watch;
};

// The defaults, then root/hot-path.ini if it exists, then the environment. `root` may be NULL.
struct error *settings_load(const char *root, struct settings *settings);

// A sentence for each HOT_PATH_* variable that names no section, for g_strfreev. These are not
// errors, since a user's own scripts may share the prefix.
char **settings_stray_variables(void);

// Sets "section.key" from text. The caller wraps an error with the name of its flag.
struct error *settings_set(struct settings *settings, const char *name, const char *text);
