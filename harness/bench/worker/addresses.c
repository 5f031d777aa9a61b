#include "bench/worker/addresses.h"

#include "base/file.h"
#include "bench/worker/address_draw.h"
#include "runtime/environment.h"

#include <string.h>
#include <unistd.h>

static size_t bytes_on_stack(char *const *words)
{
	size_t bytes = 0;
	for (; *words; words++)
		bytes += sizeof *words + strlen(*words) + 1;
	return bytes;
}

char **addresses_draw(char **environment, char *const *argv, uint32_t seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	size_t page = getpagesize();
	size_t gap = g_rand_int(random) % ADDRESS_GAP_RANGE / page * page;
	size_t heap = g_rand_int(random) % ADDRESS_HEAP_RANGE / page * page;
	const char *library = environment_preload_name("hot-path-addresses.so");
	environment = environment_prepend(environment, "LD_AUDIT", library);
	// The stack starts below these words and the program's name, which differ between the
	// sides.
	size_t taken = bytes_on_stack(argv) + strlen(argv[0]) + bytes_on_stack(environment);
	int padding = (int)((g_rand_int(random) - taken) % page);
	g_autofree char *draw = g_strdup_printf("%zu %zu %*s", gap, heap, padding, "");
	return g_environ_setenv(environment, ADDRESS_VARIABLE, draw, TRUE);
}

bool addresses_were_drawn(pid_t pid)
{
	g_autofree char *maps = file_peek("/proc/%d/maps", pid);
	return maps && strstr(maps, "/memfd:" ADDRESS_GAP_NAME);
}
