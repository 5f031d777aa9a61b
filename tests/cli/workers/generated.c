// Runs a copy of a function from memory with no file, as a JIT compiler would.
#include "spin.h"

#include <sys/mman.h>

extern char template_start[] __asm__("__start_template"), template_end[] __asm__("__stop_template");

__attribute__((section("template"), used)) static void original(void)
{
	SPIN(20000);
}

HP_OPERATION(generated, c)
{
	size_t size = (uintptr_t)template_end - (uintptr_t)template_start;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, template_start, size);
	__builtin___clear_cache(code, code + size);
	if (*hp_string(c, "name")) {
		char path[64];
		snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
		FILE *map = fopen(path, "w");
		fprintf(map, "%p %zx replaced\n", (void *)code, size);
		fprintf(map, "%p %zx %s\n", (void *)code, size, hp_string(c, "name"));
		fclose(map);
	}
	HP_MEASURE(c)
		((void (*)(void))code)();
}

HP_MAIN()
