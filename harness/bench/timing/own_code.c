#include "bench/timing/own_code.h"

#include "base/child.h"
#include "base/file.h"
#include "trace/symbols/binary.h"

#include <fcntl.h>
#include <string.h>

size_t own_code_loaded_bytes(const char *path)
{
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct binary *binary = fd < 0 ? NULL : binary_open(fd, path);
	if (!binary)
		return 0;
	size_t bytes = binary_loaded_bytes(binary);
	binary_close(binary);
	return bytes;
}

static char *real_path_if_own(const char *root, const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	return real && path_below(real, root) && own_code_loaded_bytes(real)
		       ? g_steal_pointer(&real)
		       : NULL;
}

char *own_code_program(const char *root, const char *word)
{
	// Other words may name large archives, which libdw would unpack to look inside.
	g_autofree char *whole = g_canonicalize_filename(word, root);
	return access(whole, X_OK) ? NULL : real_path_if_own(root, whole);
}

GPtrArray *own_code_libraries(const char *root, const char *program)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	struct child_spec spec = { .argv = (const char *[]){ "ldd", program, NULL },
				   .folder = root };
	g_autofree char *listing = NULL;
	error_free(child_run(&spec, &listing));
	// "\tlibz.so.1 => /project/libz.so.1 (0x7f...)"
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		if (!arrow || !address || address < arrow + strlen(" => x"))
			continue;
		address[-1] = '\0';
		g_autofree char *path = g_canonicalize_filename(arrow + strlen(" => "), root);
		g_autofree char *real = real_path_if_own(root, path);
		if (real)
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	return paths;
}
