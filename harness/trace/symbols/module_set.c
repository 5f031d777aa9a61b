#include "trace/symbols/module_set.h"

#include "base/background.h"
#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "model/profile.h"
#include "runtime/runtime.h"
#include "trace/symbols/kernel_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define MOST_READERS 8
#define DELETED_MARK " (deleted)"

struct module_set {
	GPtrArray *list;
	GHashTable *by_key; // "identity path" -> module, under its inode and its build id
	struct module *kernel;
	struct kernel_names *kernel_names;
	GThread *kernel_reader; // gives those
	int threads_left;
	struct index *labels;
	struct module *labelled[LABEL_KINDS];
	bool is_stored, is_this_release, is_this_kernel;
	time_t recorded; // 0 for now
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
	modules->labels = index_new();
	modules->is_this_release = modules->is_this_kernel = true;
	return modules;
}

struct module_set *module_set_new_past(time_t recorded, const char *release)
{
	struct module_set *modules = module_set_new();
	struct utsname system;
	modules->recorded = recorded;
	modules->is_this_release = !uname(&system) && !g_strcmp0(release, system.release);
	modules->is_this_kernel = false;
	return modules;
}

struct module_set *module_set_new_stored(void)
{
	struct module_set *modules = module_set_new_past(0, NULL);
	modules->is_stored = true;
	return modules;
}

void module_set_read_ahead(struct module_set *modules)
{
	modules->threads_left = MOST_READERS;
}

static void *read_kernel_names(G_GNUC_UNUSED void *unused)
{
	return kernel_names_read();
}

static void await_kernel_names(struct module_set *modules)
{
	if (modules->kernel_reader)
		modules->kernel_names = g_thread_join(g_steal_pointer(&modules->kernel_reader));
}

void module_set_free(struct module_set *modules)
{
	await_kernel_names(modules);
	kernel_names_free(modules->kernel_names);
	index_free(modules->labels);
	g_hash_table_unref(modules->by_key);
	g_ptr_array_unref(modules->list);
	g_free(modules);
}

static char *key_of(const char *path, const char *identity)
{
	// As symbols.json spells it.
	g_autofree char *valid = g_utf8_make_valid(path, -1);
	return g_strconcat(identity, " ", valid, NULL);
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
		.is_runtime = runtime_of_library(label) != RUNTIME_NATIVE,
		.symbols = g_hash_table_new_full(index_hash_word, NULL, NULL,
						 (GDestroyNotify)symbol_free),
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

uint64_t module_inode(const struct module *module)
{
	const char *space = strchr(module->identity, ' ');
	return space ? strtoull(space, NULL, 10) : 0;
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
	// Opening a device or a pipe could block, or do something. So could one of the kernel's own
	// files, which have a size of 0.
	struct stat status;
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    (mapping->inode && status.st_ino != mapping->inode))
		return NULL;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? NULL : unless_rebuilt(binary_open(fd, mapping->path), mapping);
}

static struct binary *open_past(const struct module_set *modules,
				const struct mapping_record *mapping)
{
	struct stat status;
	// A linker's new file often gets the inode of the one that it has just removed.
	if (!mapping->build_id_size)
		return stat(mapping->path, &status) || status.st_mtime > modules->recorded
			       ? NULL
			       : open_if_same(mapping, "%s", mapping->path);
	struct binary *binary = open_if_same(mapping, "%s", mapping->path);
	g_autofree char *id = identity_of(mapping->build_id, mapping->build_id_size, 0);
	// Where perf keeps a copy of each file that it has sampled.
	return binary ? binary
		      : open_if_same(mapping, "%s/.debug/.build-id/%.2s/%s/elf", g_get_home_dir(),
				     id, id + 2);
}

static struct binary *open_binary(const struct module_set *modules,
				  const struct mapping_record *mapping, pid_t pid)
{
	if (modules->is_stored)
		return NULL;
	if (!strcmp(mapping->path, "[vdso]"))
		return mapping->build_id_size || modules->is_this_release
			       ? unless_rebuilt(binary_open_vdso(), mapping)
			       : NULL;
	if (modules->recorded)
		return open_past(modules, mapping);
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

	struct binary *binary = open_binary(modules, mapping, live_pid);
	if (binary && modules->threads_left > 0)
		binary_read_ahead(binary, &modules->threads_left);
	g_autofree char *identity =
		binary ? identity_of_binary(binary, mapping->inode) : g_strdup(mapped);
	module = module_set_restore(modules, mapping->path, identity);
	if (module->binary)
		binary_close(binary);
	else
		module->binary = binary;
	g_hash_table_insert(modules->by_key, key_of(mapping->path, mapped), module);
	return module;
}

struct module *module_set_restore(struct module_set *modules, const char *path,
				  const char *identity)
{
	if (!strcmp(path, KERNEL_MODULE))
		return module_set_kernel(modules);
	struct module *module = find(modules, path, identity);
	return module ? module : add(modules, path, identity);
}

static bool is_another_build_of_the_kernel(const struct mapping_record *mapping)
{
	g_autofree char *notes = NULL;
	size_t size = 0;
	error_free(file_read("/sys/kernel/notes", 1 << 20, &notes, &size));
	return size && !memmem(notes, size, mapping->build_id, mapping->build_id_size);
}

void module_set_place_kernel(struct module_set *modules, const struct mapping_record *mapping)
{
	if (strcmp(mapping->path, KERNEL_MAPPING "_text") != 0)
		return;
	// Each boot puts the kernel at another address.
	if (modules->recorded)
		modules->is_this_kernel = modules->is_this_release && mapping->file_offset &&
					  mapping->file_offset == kernel_text_address() &&
					  !is_another_build_of_the_kernel(mapping);
	if (modules->is_this_kernel && modules->threads_left > 0 && !modules->kernel_reader &&
	    !modules->kernel_names)
		modules->kernel_reader = background_start("kernel names", read_kernel_names, NULL);
}

struct module *module_set_kernel(struct module_set *modules)
{
	if (!modules->kernel)
		modules->kernel = add(modules, KERNEL_MODULE, "");
	return modules->kernel;
}

struct module *module_set_find_label(struct module_set *modules, uint64_t entry,
				     enum label_kind *kind, uint64_t *offset)
{
	static const char *const paths[LABEL_KINDS] = { MODULE_WAIT, MODULE_TYPE, "[method]" };
	*kind = MIN(entry >> 32, LABEL_METHOD);
	*offset = (uint32_t)entry;
	if (!modules->labelled[*kind])
		modules->labelled[*kind] = module_set_restore(modules, paths[*kind], "");
	return modules->labelled[*kind];
}

uint64_t module_set_add_label(struct module_set *modules, enum label_kind kind, const char *name,
			      const char *file, uint32_t line)
{
	struct index_key key = { (uintptr_t)text_intern(name), (uintptr_t)text_intern(file),
				 (uint64_t)kind << 32 | line };
	uint32_t number;
	bool is_new = index_add(modules->labels, key, &number);
	uint64_t entry = (uint64_t)kind << 32 | number, offset;
	if (is_new) {
		struct symbol *symbol = symbol_new();
		symbol_add_frame(symbol, name, file, line);
		struct module *module = module_set_find_label(modules, entry, &kind, &offset);
		g_hash_table_insert(module->symbols, GSIZE_TO_POINTER(offset), symbol);
	}
	return entry;
}

static void describe_kernel(struct module_set *modules, uint64_t address, struct symbol *symbol)
{
	await_kernel_names(modules);
	if (modules->is_this_kernel && !modules->kernel_names)
		modules->kernel_names = kernel_names_read();
	const char *name =
		modules->is_this_kernel ? kernel_names_find(modules->kernel_names, address) : NULL;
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
