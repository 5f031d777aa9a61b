// Counts the calls of malloc and its kin, and passes each call on to the allocator that would have
// had it.
//
// It has no thread-local variable, since one would enlarge what pthread_create allocates.
#include "helpers/allocations/samples.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// Other libraries allocate before this one's constructor has run.
static struct shared_counts early;
struct shared_counts *own_counts = &early;

// The counter's own calls, made while this thread inspects the program, are kept apart.
static _Atomic pthread_t inspector;
static unsigned own_calls;

static bool is_launcher;
static struct allocation_log *sampled; // NULL unless this is for a profile

#define counted(block, size) tally(block, size, __builtin_return_address(0))

static void *tally(void *block, size_t size, const void *caller)
{
	if (!block || is_launcher)
		return block;
	if (inspector && pthread_equal(inspector, pthread_self())) {
		own_calls++;
	} else if (own_counts->is_untimed == '1') {
		return block;
	} else if (sampled && sampled->is_on) {
		int saved_errno = errno;
		samples_add(sampled, block, size, caller);
		errno = saved_errno;
	} else {
		own_counts->calls++;
		own_counts->bytes += size;
	}
	return block;
}

// Before glibc 2.34 dlsym itself allocates, and copes with being refused.
static void *find_next(void *_Atomic *slot, const char *name)
{
	static _Atomic pthread_t finder;
	if (!*slot && !pthread_equal(finder, pthread_self())) {
		finder = pthread_self();
		*slot = dlsym(RTLD_NEXT, name);
		finder = 0;
	}
	return *slot;
}

#define FORWARD(name, refusal, ...)                                                                \
	({                                                                                         \
		static void *_Atomic slot;                                                         \
		__typeof__(&(name)) next = find_next(&slot, #name);                                \
		next ? next(__VA_ARGS__) : (refusal);                                              \
	})

EXPORTED void *malloc(size_t size)
{
	return counted(FORWARD(malloc, NULL, size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
	return counted(FORWARD(calloc, NULL, count, size), count * size);
}

EXPORTED void free(void *block)
{
	uint32_t note = sampled ? samples_detach(block) : 0;
	if (note)
		samples_settle(sampled, block, note, true);
	FORWARD(free, (void)0, block);
}

static void *reallocate(void *block, size_t size, const void *caller)
{
	uint32_t note = sampled ? samples_detach(block) : 0;
	void *moved = FORWARD(realloc, NULL, block, size);
	if (note)
		samples_settle(sampled, block, note, moved || !size);
	return tally(moved, size, caller);
}

EXPORTED void *realloc(void *block, size_t size)
{
	return reallocate(block, size, __builtin_return_address(0));
}

// Not forwarded: some versions call realloc, and would be counted twice.
EXPORTED void *reallocarray(void *block, size_t count, size_t size)
{
	size_t total;
	if (!__builtin_mul_overflow(count, size, &total))
		return reallocate(block, total, __builtin_return_address(0));
	errno = ENOMEM;
	return NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return counted(FORWARD(aligned_alloc, NULL, alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return counted(FORWARD(memalign, NULL, alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
	return counted(FORWARD(valloc, NULL, size), size);
}

EXPORTED void *pvalloc(size_t size)
{
	return counted(FORWARD(pvalloc, NULL, size), size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
	int cause = FORWARD(posix_memalign, ENOMEM, block, alignment, size);
	if (!cause)
		counted(*block, size);
	return cause;
}

// Tries the function that the program itself would call. Its address would not tell: that may be
// a stub that leads here. Twice, since a pool may take its first block from malloc.
static bool is_counted(const char *allocator, const char *releaser)
{
	void *(*allocate)(size_t) = dlsym(RTLD_DEFAULT, allocator);
	void (*release)(void *) = dlsym(RTLD_DEFAULT, releaser);
	if (!allocate || !release)
		return true;
	unsigned before = own_calls;
	release(allocate(1));
	release(allocate(1));
	return own_calls == before + 2;
}

static int has_go_note(struct dl_phdr_info *object, __attribute__((unused)) size_t size,
		       __attribute__((unused)) void *context)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		if (segment->p_type != PT_NOTE)
			continue;
		const char *at = (const char *)(object->dlpi_addr + segment->p_vaddr);
		for (const char *end = at + segment->p_memsz; at + sizeof(ElfW(Nhdr)) + 4 <= end;) {
			const ElfW(Nhdr) *note = (const void *)at;
			if (!memcmp(note + 1, "Go", 3))
				return 1;
			at += sizeof *note + ((note->n_namesz + 3) & ~3u) +
			      ((note->n_descsz + 3) & ~3u);
		}
	}
	return 0;
}

static enum bypass find_bypass(void)
{
	if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
		return BYPASS_SANITIZER;
	if (dlsym(RTLD_DEFAULT, "_cgo_topofstack") || dl_iterate_phdr(has_go_note, NULL))
		return BYPASS_GO;
	if (!is_counted("malloc", "free"))
		return BYPASS_OWN_MALLOC;
	return is_counted("_Znwm", "_ZdlPv") ? BYPASS_NONE : BYPASS_OWN_NEW;
}

static struct shared_counts *map_counts(bool *has_log)
{
	const char *path = getenv(SHARED_COUNTS_VARIABLE);
	int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
	if (fd < 0)
		return NULL;
	struct stat status = { 0 };
	fstat(fd, &status);
	*has_log = (size_t)status.st_size > sizeof(struct shared_counts);
	void *shared = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return shared == MAP_FAILED ? NULL : shared;
}

__attribute__((constructor)) static void join_counts(void)
{
	int saved_errno = errno;
	bool has_log = false;
	struct shared_counts *shared = map_counts(&has_log);
	if (shared) {
		inspector = pthread_self();
		enum bypass bypass = find_bypass();
		// The program must not find the error of a look-up that it never made.
		while (dlerror())
			;
		if (has_log)
			pthread_atfork(NULL, NULL, samples_forget_blocks);
		inspector = 0;
		if (bypass)
			shared->bypass = bypass;
		is_launcher = getppid() == shared->launcher_parent;
		own_counts = shared;
		sampled = has_log ? (void *)(shared + 1) : NULL;
		shared->calls += early.calls;
		shared->bytes += early.bytes;
		shared->awaited += early.awaited - 1;
	}
	errno = saved_errno;
}

extern __attribute__((weak, visibility("default"))) int Py_IgnoreEnvironmentFlag;

// Python reads its options after this library has started.
__attribute__((destructor)) static void check_python(void)
{
	if (&Py_IgnoreEnvironmentFlag && Py_IgnoreEnvironmentFlag && getenv("PYTHONMALLOC"))
		own_counts->bypass = BYPASS_PYTHON_POOLS;
}
