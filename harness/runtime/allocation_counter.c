#include "runtime/allocation_counter.h"

#include "base/guardian.h"
#include "base/home.h"
#include "runtime/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#define LIBRARY "hot-path-allocations.so"
#define FILE_NAME "/counts"

static const char *const bypass_reasons[BYPASS_COUNT] = {
	[BYPASS_OWN_MALLOC] = "the program has a malloc of its own",
	[BYPASS_OWN_NEW] = "the program has an operator new that does not call malloc",
	[BYPASS_SANITIZER] = "a sanitizer replaces malloc; build without -fsanitize",
	[BYPASS_GO] = "a Go program allocates without malloc",
	[BYPASS_DEEP_BINDING] =
		"it loads a library with RTLD_DEEPBIND, which goes past the counter",
	[BYPASS_PYTHON_POOLS] =
		"Python took its objects from pools of its own; run it without -E or -I",
};

static size_t file_bytes(bool samples)
{
	return sizeof(struct shared_counts) + (samples ? sizeof(struct allocation_log) : 0);
}

struct error *allocation_counter_open(struct allocation_counter *counter, bool has_launcher,
				      bool samples)
{
	g_autofree char *library = home_path(LIBRARY);
	if (access(library, R_OK))
		return error_hint(error_errno(FAULT_MEASURE, "cannot open %s", library),
				  "build or install profile-hot-path again");
	TRY(guardian_scratch_folder(&counter->folder));
	g_autofree char *path = g_strconcat(counter->folder, FILE_NAME, NULL);
	SCOPED(fd) int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	// A write to a mapped page that the disk has no room for would kill the program.
	if (fd < 0 || (errno = posix_fallocate(fd, 0, (off_t)file_bytes(samples))))
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	void *shared = mmap(NULL, file_bytes(samples), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return error_errno(FAULT_MEASURE, "cannot map %s", path);
	counter->counts = shared;
	counter->counts->awaited = 1;
	counter->counts->launcher_parent = has_launcher ? getpid() : -1;
	counter->log = samples ? (void *)(counter->counts + 1) : NULL;
	return NULL;
}

void allocation_counter_cleanup(struct allocation_counter *counter)
{
	if (counter->counts)
		munmap(counter->counts, file_bytes(counter->log));
	if (counter->folder)
		guardian_remove_path(counter->folder);
	g_free(counter->folder);
}

char **allocation_counter_settings(const struct allocation_counter *counter, enum runtime runtime,
				   char **settings)
{
	if (runtime_specs[runtime]->malloc_variable)
		settings = g_environ_setenv(settings, runtime_specs[runtime]->malloc_variable,
					    "malloc", TRUE);
	g_autofree char *path = g_strconcat(counter->folder, FILE_NAME, NULL);
	settings = g_environ_setenv(settings, SHARED_COUNTS_VARIABLE, path, TRUE);
	settings = environment_prepend(settings, "LD_PRELOAD", environment_preload_name(LIBRARY));
	// Or AddressSanitizer would stop the program before the counter could recognise it.
	return environment_prepend(settings, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

const char *allocation_counter_doubt(const struct allocation_counter *counter)
{
	unsigned bypass = counter->counts->bypass;
	if (bypass && bypass < BYPASS_COUNT)
		return bypass_reasons[bypass];
	if (counter->counts->awaited)
		return "the program, or one that it starts, is linked statically or "
		       "runs without LD_PRELOAD";
	return NULL;
}

struct error *allocation_counter_check(const struct allocation_counter *counter)
{
	const char *doubt = counter->counts ? allocation_counter_doubt(counter) : NULL;
	return doubt ? error_hint(error_new(FAULT_MEASURE, "cannot sample allocations: %s", doubt),
				  "leave out --sample, for a profile of its time on the CPU")
		     : NULL;
}

void allocation_counter_expect(struct allocation_counter *counter, uint64_t samples, double calls,
			       double bytes)
{
	struct allocation_log *log = counter->log;
	log->wanted = samples;
	log->expected_calls = (uint64_t)calls;
	log->expected_bytes = (uint64_t)bytes;
	log->seed = (uint64_t)g_random_int() << 32;
}

void allocation_counter_switch(struct allocation_counter *counter, bool samples)
{
	if (counter->log)
		counter->log->is_on = samples;
}

const struct allocation_sample *allocation_counter_next(const struct allocation_counter *counter,
							const struct allocation_sample *sample)
{
	const struct allocation_log *log = counter->log;
	const uint64_t *at = sample ? sample->frames + sample->depth : log->words;
	const uint64_t *end = log->words + MIN(log->used, ALLOCATION_LOG_WORDS);
	sample = (const void *)at;
	// One that is half written hides those after it.
	bool is_whole =
		sample->frames <= end && sample->depth &&
		sample->depth <= MIN(ALLOCATION_MOST_FRAMES, (uint64_t)(end - sample->frames));
	return is_whole ? sample : NULL;
}
