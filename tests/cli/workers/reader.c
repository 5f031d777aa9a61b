// A worker that calls a library and reads a file, both named by its parameters.
#include <hot_path.h>

#include <dlfcn.h>

static int first_byte(const char *path)
{
	FILE *file = fopen(path, "r");
	int byte = file ? getc(file) : EOF;
	if (file)
		fclose(file);
	return byte;
}

HP_OPERATION(reads, c)
{
	void *library = dlopen(hp_string(c, "library"), RTLD_NOW);
	int (*work)(int) = library ? dlsym(library, "work") : NULL;
	hp_check(c, work, "no library");
	int byte = first_byte(hp_string(c, "data"));
	long count = 0;
	HP_MEASURE(c) {
		HP_KEEP(work ? work(byte) : 0);
		if (++count == 100000)
			HP_KEEP(first_byte("late/index"));
	}
}

HP_MAIN()
