#include "bench/timing/fresh_pages.h"

#include "base/file.h"
#include "bench/timing/own_code.h"
#include "probe/process.h"
#include "trace/formats/snapshot.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

// In /proc/PID/pagemap: present, and still the file's.
#define PAGE_IS_SHARED (1ULL << 63 | 1ULL << 61)
#define PIECE_BYTES (16 << 10)

// A write through /proc/PID/mem, even of the same byte, makes the kernel copy a read-only page.
static bool copy_mapping(int page_map, int memory, const struct mapping_record *mapping)
{
	size_t page = getpagesize(), count = mapping->size / page;
	g_autofree uint64_t *states = g_new0(uint64_t, count);
	if (pread(page_map, states, count * sizeof *states,
		  (off_t)(mapping->start / page * sizeof *states)) < 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		off_t address = (off_t)(mapping->start + i * page);
		char byte;
		if ((states[i] & PAGE_IS_SHARED) == PAGE_IS_SHARED &&
		    (pread(memory, &byte, 1, address) != 1 ||
		     pwrite(memory, &byte, 1, address) != 1))
			return false;
	}
	return true;
}

bool fresh_pages_copy(const struct worker *worker)
{
	struct probe_target target = worker_target(worker);
	if (target.is_launcher)
		return true;
	const char *root = worker_launch(worker)->bench_case->program->root;
	SCOPED(fd) int page_map = process_open(target.pid, "pagemap", O_RDONLY);
	SCOPED(fd) int memory = process_open(target.pid, "mem", O_RDWR);
	g_autofree char *maps = file_peek("/proc/%d/maps", target.pid);
	uint64_t code_inode = 0; // a file's constants follow its code; other files are data
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct mapping_record mapping;
		if (!snapshot_parse_mapping(line, &mapping) || !mapping.inode)
			continue;
		code_inode = mapping.is_code ? mapping.inode : code_inode;
		const char *permissions = strchr(line, ' ') + 1;
		bool is_read_only = g_str_has_prefix(permissions, "r-") && permissions[3] == 'p';
		bool is_systems =
			!path_below(mapping.path, root) && (path_below(mapping.path, "/usr") ||
							    g_str_has_prefix(mapping.path, "/lib"));
		if (is_read_only && mapping.inode == code_inode && !is_systems &&
		    !copy_mapping(page_map, memory, &mapping))
			return false;
	}
	return maps != NULL;
}

struct own_file {
	char *path;
	size_t loaded_bytes;
};

static void own_file_free(void *file)
{
	g_free(((struct own_file *)file)->path);
	g_free(file);
}

static void add_file(GPtrArray *files, const char *path)
{
	struct own_file file = { g_strdup(path), own_code_loaded_bytes(path) };
	g_ptr_array_add(files, g_memdup2(&file, sizeof file));
}

static void add_program(GPtrArray *files, const char *root, const char *word)
{
	g_autofree char *path = own_code_program(root, word);
	if (!path)
		return;
	add_file(files, path);
	g_autoptr(GPtrArray) libraries = own_code_libraries(root, path);
	for (guint i = 0; i < libraries->len; i++)
		add_file(files, libraries->pdata[i]);
}

GPtrArray *fresh_pages_files(const struct launch *launch)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(own_file_free);
	const struct program *program = launch->bench_case->program;
	for (char **word = launch->argv; program->is_command && *word; word++) {
		add_program(files, program->root, *word);
		// It may be a line for a shell.
		g_auto(GStrv) parts = g_strsplit_set(*word, " \t\n;|&()", -1);
		for (char **part = parts; *part && parts[1]; part++)
			add_program(files, program->root, *part);
	}
	return files;
}

struct piece {
	int fd;
	off_t offset;
};

// Drops a file from the page cache, and lists its pieces. Gives its descriptor.
static int forget(const struct own_file *file, GArray *pieces)
{
	struct piece piece = { open(file->path, O_RDONLY | O_CLOEXEC), 0 };
	// A page that has not been written out yet would be kept.
	fdatasync(piece.fd);
	posix_fadvise(piece.fd, 0, 0, POSIX_FADV_DONTNEED);
	for (; piece.offset < (off_t)file->loaded_bytes; piece.offset += PIECE_BYTES)
		g_array_append_val(pieces, piece);
	return piece.fd;
}

bool fresh_pages_reload(const GPtrArray *files)
{
	g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	g_autofree int *fds = g_new(int, files->len);
	for (guint i = 0; i < files->len; i++)
		fds[i] = forget(files->pdata[i], pieces);

	// The kernel hands out the pages that it has just freed, so the order must be a new one.
	struct piece *all = (struct piece *)pieces->data;
	for (int left = (int)pieces->len; left; left--) {
		struct piece *drawn = &all[g_random_int_range(0, left)], piece = *drawn;
		*drawn = all[left - 1];
		all[left - 1] = piece;
		posix_fadvise(piece.fd, piece.offset, PIECE_BYTES, POSIX_FADV_WILLNEED);
	}
	// So that no timed run waits for the disk.
	char bytes[PIECE_BYTES];
	for (guint i = 0; i < pieces->len; i++)
		if (pread(all[i].fd, bytes, sizeof bytes, all[i].offset) < 0)
			break;
	bool have_moved = true;
	for (guint i = 0; i < files->len; i++) {
		struct statfs system;
		have_moved &= fstatfs(fds[i], &system) || system.f_type != TMPFS_MAGIC;
		fd_cleanup(&fds[i]);
	}
	return have_moved;
}
