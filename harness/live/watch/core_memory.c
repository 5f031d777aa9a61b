#include "live/watch/core_memory.h"

#include "base/file.h"
#include "probe/process.h"
#include "trace/formats/snapshot.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define CHUNK_PAGES 256
#define PAGE_IS_PRESENT_OR_SWAPPED (3ULL << 62)

static void region_clear(void *region)
{
	g_free(((struct region *)region)->path);
}

static struct region region_of(const char *line, const struct mapping_record *mapping)
{
	char permissions[5] = "";
	sscanf(line, "%*x-%*x %4s", permissions);
	struct region region = {
		.start = mapping->start,
		.size = mapping->size,
		.file_offset = mapping->file_offset,
		.flags = (permissions[0] == 'r' ? PF_R : 0) | (permissions[1] == 'w' ? PF_W : 0) |
			 (mapping->is_code ? PF_X : 0),
		.path = mapping->inode ? g_strdup(mapping->path) : NULL,
	};
	bool is_vdso = g_str_equal(mapping->path, "[vdso]");
	region.starts_zeroed = !mapping->inode && !is_vdso;
	// Shared memory shows as a deleted file too. A binary's first page has its build id.
	if (is_vdso || g_str_has_suffix(mapping->path, " (deleted)"))
		region.kept = region.size;
	else if (mapping->inode && !mapping->file_offset)
		region.kept = getpagesize();
	return region;
}

static void read_detail(const char *line, struct region *region)
{
	bool counts_own_pages =
		g_str_has_prefix(line, "Anonymous:") || g_str_has_prefix(line, "Swap:");
	if (counts_own_pages && strtoull(strchr(line, ':') + 1, NULL, 10))
		region->kept = region->size;
	if (g_str_has_prefix(line, "VmFlags:") &&
	    (strstr(line, " dd") || strstr(line, " io") || !(region->flags & PF_R)))
		region->kept = 0;
}

GArray *core_memory_regions(pid_t tid)
{
	GArray *regions = g_array_new(FALSE, FALSE, sizeof(struct region));
	g_array_set_clear_func(regions, region_clear);
	g_autofree char *text = file_peek("/proc/%d/smaps", tid);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct mapping_record mapping;
		if (snapshot_parse_mapping(line, &mapping)) {
			struct region region = region_of(line, &mapping);
			g_array_append_val(regions, region);
		} else if (regions->len) {
			read_detail(line, &g_array_index(regions, struct region, regions->len - 1));
		}
	}
	return regions;
}

struct copier {
	int memory, page_map, file;
	size_t page_bytes;
	uint8_t *chunk;
};

static bool is_zero(const uint8_t *page, size_t size)
{
	return !page[0] && !memcmp(page, page + 1, size - 1);
}

static bool write_all(int file, const uint8_t *data, size_t size, uint64_t offset)
{
	for (ssize_t written; size; data += written, offset += written, size -= written)
		if ((written = pwrite(file, data, size, (off_t)offset)) <= 0)
			return false;
	return true;
}

// Copies a run of pages. A read stops short at a page that cannot be had, which is passed over.
static bool copy_run(const struct copier *copier, uint64_t address, size_t size, uint64_t offset)
{
	size_t page = copier->page_bytes;
	for (size_t done = 0; done < size; done += page) {
		ssize_t got = pread(copier->memory, copier->chunk + done, size - done,
				    (off_t)(address + done));
		// Only the memory of a process that was killed has an end.
		if (!got) {
			errno = ESRCH;
			return false;
		}
		for (size_t end = done + MAX(got, 0); done < end;) {
			size_t first = done;
			while (done < end && !is_zero(copier->chunk + done, page))
				done += page;
			if (!write_all(copier->file, copier->chunk + first, done - first,
				       offset + first))
				return false;
			done += done < end ? page : 0;
		}
	}
	return true;
}

// Reading a page that was never touched would cost the process memory, and everyone time.
static bool copy_chunk(const struct copier *copier, const struct region *region, uint64_t at,
		       uint64_t offset)
{
	size_t page = copier->page_bytes, pages = MIN(CHUNK_PAGES, (region->kept - at) / page);
	uint64_t address = region->start + at, states[CHUNK_PAGES];
	ssize_t state_bytes = (ssize_t)(pages * sizeof *states);
	if (!region->starts_zeroed ||
	    pread(copier->page_map, states, state_bytes,
		  (off_t)(address / page * sizeof *states)) != state_bytes)
		return copy_run(copier, address, pages * page, offset);
	for (size_t first = 0, end = 0; first < pages; first = ++end) {
		while (end < pages && states[end] & PAGE_IS_PRESENT_OR_SWAPPED)
			end++;
		if (!copy_run(copier, address + first * page, (end - first) * page,
			      offset + first * page))
			return false;
	}
	return true;
}

struct error *core_memory_copy(pid_t tid, const GArray *regions, int file, const char *path,
			       uint64_t offset)
{
	SCOPED(fd) int page_map = process_open(tid, "pagemap", O_RDONLY);
	SCOPED(fd) int memory = process_open(tid, "mem", O_RDONLY);
	if (memory < 0)
		return error_errno(FAULT_MEASURE, "cannot read the memory of process %d", tid);
	size_t page = getpagesize();
	g_autofree uint8_t *chunk = g_malloc(CHUNK_PAGES * page);
	struct copier copier = { memory, page_map, file, page, chunk };
	for (guint i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		for (uint64_t at = 0; at < region->kept; at += CHUNK_PAGES * page)
			if (!copy_chunk(&copier, region, at, offset + at))
				return error_errno(FAULT_MEASURE, "cannot write %s", path);
		offset += region->kept;
	}
	return ftruncate(file, (off_t)offset) ? error_errno(FAULT_MEASURE, "cannot write %s", path)
					      : NULL;
}
