#include "trace/module_set.h"

#include "base/text.h"
#include "trace/kernel_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define DELETED_MARK " (deleted)"

struct module_set {
	GPtrArray *list;
	GHashTable *by_key; // "identity path" -> module, under its inode and its build id
	struct module *kernel;
	struct kernel_names *kernel_names;
};

static void module_free(void *pointer)
{
	struct module *module = pointer;
	binary_close(module->binary);
	g_hash_table_unref(module->symbols);
	g_free(module);
}

struct module_set *module_set_new(void)
{
	struct module_set *modules = g_new0(struct module_set, 1);
	modules->list = g_ptr_array_new_with_free_func(module_free);
	modules->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return modules;
}

void module_set_free(struct module_set *modules)
{
	kernel_names_free(modules->kernel_names);
	g_hash_table_unref(modules->by_key);
	g_ptr_array_unref(modules->list);
	g_free(modules);
}

static char *key_of(const char *path, const char *identity)
{
	return g_strconcat(identity, " ", path, NULL);
}

static struct module *find(struct module_set *modules, const char *path, const char *identity)
{
	g_autofree char *key = key_of(path, identity);
	return g_hash_table_lookup(modules->by_key, key);
}

static struct module *add(struct module_set *modules, const char *path, const char *identity)
{
	g_autofree char *label = g_path_get_basename(path);
	if (g_str_has_suffix(label, DELETED_MARK))
		label[strlen(label) - strlen(DELETED_MARK)] = '\0';
	struct module *module = g_new(struct module, 1);
	*module = (struct module){
		.path = text_intern(path),
		.identity = text_intern(identity),
		.label = text_intern(label),
		.symbols = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbol_free),
	};
	g_ptr_array_add(modules->list, module);
	g_hash_table_insert(modules->by_key, key_of(path, identity), module);
	return module;
}

static char *identity_of(const uint8_t *build_id, size_t size, uint64_t inode)
{
	if (!size)
		return g_strdup_printf("inode %lu", inode);
	GString *hex = g_string_new(NULL);
	for (size_t i = 0; i < MIN(size, BUILD_ID_MOST_BYTES); i++)
		g_string_append_printf(hex, "%02x", build_id[i]);
	return g_string_free(hex, FALSE);
}

static char *identity_of_binary(const struct binary *binary, uint64_t inode)
{
	const uint8_t *build_id = NULL;
	size_t size = binary ? binary_build_id(binary, &build_id) : 0;
	return identity_of(build_id, size, inode);
}

// Names from a different build would be wrong, which is worse than none.
static struct binary *unless_rebuilt(struct binary *binary, const struct mapping_record *mapping)
{
	g_autofree char *wanted = identity_of(mapping->build_id, mapping->build_id_size, 0);
	g_autofree char *found = identity_of_binary(binary, 0);
	if (!mapping->build_id_size || !strcmp(wanted, found))
		return binary;
	binary_close(binary);
	return NULL;
}

static struct binary *G_GNUC_PRINTF(2, 3)
	open_if_same(const struct mapping_record *mapping, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *path = g_strdup_vprintf(format, args);
	va_end(args);
	// Opening a device or a pipe could block, or do something.
	struct stat status;
	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    (mapping->inode && status.st_ino != mapping->inode))
		return NULL;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? NULL : unless_rebuilt(binary_open(fd, mapping->path), mapping);
}

static struct binary *open_binary(const struct mapping_record *mapping, pid_t pid)
{
	if (!strcmp(mapping->path, "[vdso]"))
		return unless_rebuilt(binary_open_vdso(), mapping);
	struct binary *binary = NULL;
	if (pid)
		binary = open_if_same(mapping, "/proc/%d/root%s", pid, mapping->path);
	if (pid && !binary)
		binary = open_if_same(mapping, "/proc/%d/map_files/%lx-%lx", pid, mapping->start,
				      mapping->start + mapping->size);
	if (pid && !binary && mapping->inode)
		binary = open_if_same(mapping, "/proc/%d/exe", pid);
	return binary ? binary : open_if_same(mapping, "%s", mapping->path);
}

static bool has_file(const char *path)
{
	return !strcmp(path, "[vdso]") ||
	       (path[0] == '/' && !g_str_has_prefix(path, "//anon") &&
		!g_str_has_prefix(path, "/anon_hugepage") && !g_str_has_prefix(path, "/dev/zero") &&
		!g_str_has_prefix(path, "/memfd:doublemapper"));
}

struct module *module_set_add(struct module_set *modules, const struct mapping_record *mapping,
			      pid_t live_pid)
{
	if (!has_file(mapping->path))
		return NULL;
	g_autofree char *mapped =
		identity_of(mapping->build_id, mapping->build_id_size, mapping->inode);
	struct module *module = find(modules, mapping->path, mapped);
	if (module)
		return module;

	struct binary *binary = open_binary(mapping, live_pid);
	g_autofree char *identity =
		binary ? identity_of_binary(binary, mapping->inode) : g_strdup(mapped);
	module = find(modules, mapping->path, identity);
	if (!module)
		module = add(modules, mapping->path, identity);
	if (module->binary)
		binary_close(binary);
	else
		module->binary = binary;
	g_hash_table_insert(modules->by_key, key_of(mapping->path, mapped), module);
	return module;
}

struct module *module_set_kernel(struct module_set *modules)
{
	if (!modules->kernel)
		modules->kernel = add(modules, KERNEL_MODULE, "");
	return modules->kernel;
}

static void describe_kernel(struct module_set *modules, uint64_t address, struct symbol *symbol)
{
	if (!modules->kernel_names)
		modules->kernel_names = kernel_names_read();
	const char *name = kernel_names_find(modules->kernel_names, address);
	symbol->unnamed = !name;
	symbol_add_frame(symbol, name ? symbol_readable_name(name) : KERNEL_MODULE, NULL, 0);
}

const struct symbol *module_set_symbol(struct module_set *modules, struct module *module,
				       uint64_t offset)
{
	struct symbol *symbol = g_hash_table_lookup(module->symbols, GSIZE_TO_POINTER(offset));
	if (symbol)
		return symbol;
	symbol = symbol_new();
	if (module == modules->kernel) {
		describe_kernel(modules, offset, symbol);
	} else if (module->binary) {
		binary_describe(module->binary, offset, module->label, symbol);
	} else {
		g_autofree char *name = g_strdup_printf("[%s]", module->label);
		symbol->unnamed = true;
		symbol_add_frame(symbol, name, NULL, 0);
	}
	g_hash_table_insert(module->symbols, GSIZE_TO_POINTER(offset), symbol);
	return symbol;
}

const GPtrArray *module_set_list(const struct module_set *modules)
{
	return modules->list;
}
